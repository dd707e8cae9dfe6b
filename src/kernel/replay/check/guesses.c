#include "kernel/replay/check/guesses.h"

#include "kernel/replay/lower/values.h"

#include <fnmatch.h>

#define DEPTH_LIMIT 8

static bool corrects_guess(LLVMValueRef instruction)
{
    LLVMValueRef callee = module_callee(instruction);
    return callee && !build_is_program_function(callee) &&
           fnmatch("_Z+([0-9])atom*_@(cmpxchg|compare_exchange|min|max)*", module_name_of(callee),
                   FNM_EXTMATCH) == 0;
}

// Looks through casts, and takes &p[0] for p.
static LLVMValueRef plainest(LLVMValueRef value)
{
    while (LLVMIsAAddrSpaceCastInst(value) ||
           (LLVMIsAGetElementPtrInst(value) && LLVMGetNumOperands(value) == 2 &&
            LLVMIsNull(LLVMGetOperand(value, 1))))
        value = LLVMGetOperand(value, 0);
    return value;
}

// Whether the source spells the two alike.
static bool are_alike(LLVMValueRef first, LLVMValueRef second, int depth)
{
    first = plainest(first);
    second = plainest(second);
    if (first == second)
        return true;
    if (depth == DEPTH_LIMIT || !LLVMIsAInstruction(first) || !LLVMIsAInstruction(second) ||
        LLVMGetInstructionOpcode(first) != LLVMGetInstructionOpcode(second) ||
        LLVMGetNumOperands(first) != LLVMGetNumOperands(second))
        return false;
    for (int operand = 0; operand < LLVMGetNumOperands(first); operand++)
        if (!are_alike(LLVMGetOperand(first, operand), LLVMGetOperand(second, operand), depth + 1))
            return false;
    return true;
}

static uint64_t number_of(const struct map *block_numbers, LLVMValueRef instruction)
{
    return *map_find(block_numbers, (uintptr_t)LLVMGetInstructionParent(instruction));
}

// Whether the call comes after the read, be it in the next turn of a loop, with no barrier between.
static bool leads_to(LLVMValueRef read, LLVMValueRef call, const struct map *block_numbers)
{
    uint64_t call_block = number_of(block_numbers, call);
    bool is_earlier = call_block < number_of(block_numbers, read);
    for (LLVMValueRef next = read; next; next = module_next_instruction(next)) {
        if (next == call)
            return true;
        if (module_callee(next) && strstr(module_name_of(module_callee(next)), "barrier"))
            return false;
        for (unsigned index = 0; LLVMIsATerminatorInst(next) && index < LLVMGetNumSuccessors(next);
             index++)
            if (is_earlier &&
                *map_find(block_numbers, (uintptr_t)LLVMGetSuccessor(next, index)) <= call_block)
                return true;
    }
    return false;
}

static LLVMValueRef function_of(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

void guesses_find(struct build *build)
{
    AUTO(array_free) value_list instructions = values_list_instructions(build);
    AUTO(map_free) struct map block_numbers = {0};
    FOR_EACH (function, &build->functions)
        values_number_blocks(*function, &block_numbers);
    FOR_EACH (call, &instructions) {
        if (!corrects_guess(*call))
            continue;
        FOR_EACH (site, &build->sites) {
            LLVMValueRef read = site->instruction;
            site->is_guess |= LLVMIsALoadInst(read) && function_of(read) == function_of(*call) &&
                              are_alike(LLVMGetOperand(read, 0), LLVMGetOperand(*call, 0), 0) &&
                              leads_to(read, *call, &block_numbers);
        }
    }
}
