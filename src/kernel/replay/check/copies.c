#include "kernel/replay/check/copies.h"

#include "kernel/replay/check/definedness.h"
#include "kernel/replay/check/races.h"
#include "kernel/replay/lower/values.h"

// From a copy's read to its write, between which no other work-item runs.
static __thread struct {
    const uint8_t *source; // NULL where every byte has a value
    size_t size_bytes;
    ARRAY(uint8_t) unset;
} carried;

static bool is_struct(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMStructTypeKind;
}

static LLVMValueRef build_size_of(const struct build *build, LLVMValueRef value)
{
    return build_number(build, LLVMABISizeOfType(build->layout, LLVMTypeOf(value)));
}

static void keep_in_memory(struct build *build, LLVMValueRef copy, unsigned operand)
{
    LLVMValueRef variable = values_origin_of(build, LLVMGetOperand(copy, operand)).base;
    if (LLVMIsAAllocaInst(variable))
        BUILD_CALL(build, copy, "inlined_keep", variable);
}

static void instrument_return(struct build *build, LLVMValueRef instruction)
{
    LLVMValueRef load = LLVMIsALoadInst(LLVMGetOperand(instruction, 0));
    LLVMValueRef none = build_number(build, 0);
    BUILD_CALL(build, instruction, "copies_return", load ? LLVMGetOperand(load, 0) : none,
               load ? build_size_of(build, load) : none);
}

// clang stores the result straight after the call, member by member.
static void instrument_result(struct build *build, LLVMValueRef call)
{
    LLVMValueRef last = NULL;
    for (LLVMValueRef next = LLVMGetNextInstruction(call);; next = LLVMGetNextInstruction(next)) {
        LLVMValueRef stored = LLVMIsAStoreInst(next) ? LLVMGetOperand(next, 0) : NULL;
        if (stored && LLVMIsAExtractValueInst(stored) && LLVMGetOperand(stored, 0) == call)
            last = next;
        else if (!LLVMIsAGetElementPtrInst(next) && !LLVMIsAExtractValueInst(next))
            break;
    }
    LLVMValueRef member = last ? LLVMIsAGetElementPtrInst(LLVMGetOperand(last, 1)) : NULL;
    if (member && LLVMGetGEPSourceElementType(member) == LLVMTypeOf(call))
        BUILD_CALL(build, LLVMGetNextInstruction(last), "copies_receive", LLVMGetOperand(member, 0),
                   build_size_of(build, call));
}

static void instrument(struct build *build, LLVMValueRef instruction)
{
    LLVMValueRef callee = module_callee(instruction);
    if (values_calls(instruction, "llvm.memcpy") &&
        values_space_of(LLVMGetOperand(instruction, 1)) != SPACE_CONSTANT) {
        keep_in_memory(build, instruction, 0);
        keep_in_memory(build, instruction, 1);
    } else if (callee && build_is_program_function(callee) && is_struct(instruction)) {
        instrument_result(build, instruction);
    } else if (LLVMIsAReturnInst(instruction) && LLVMGetNumOperands(instruction) &&
               is_struct(LLVMGetOperand(instruction, 0))) {
        instrument_return(build, instruction);
    }
}

void copies_instrument(struct build *build)
{
    AUTO(array_free) value_list instructions = values_list_instructions(build);
    FOR_EACH (instruction, &instructions)
        if (build_is_program_function(
                LLVMGetBasicBlockParent(LLVMGetInstructionParent(*instruction))))
            instrument(build, *instruction);
}

static void pick_up(struct item *item, const struct region *region, uint64_t offset,
                    uint64_t size_bytes)
{
    uint8_t *source = run_region_start(item, region) + offset;
    array_reserve(&carried.unset, size_bytes);
    bool is_any = false;
    if (region->private_mask)
        is_any = memchr(memcpy(carried.unset.items, definedness_shadow(item, source), size_bytes),
                        UNDEFINED, size_bytes);
    else if (region->tool_data)
        is_any = races_find_unset(item, region, offset, size_bytes, carried.unset.items);
    carried.source = is_any ? source : NULL;
    carried.size_bytes = size_bytes;
}

// NULL unless these bytes are private memory.
static const struct region *find_private(uint64_t pointer, uint64_t size_bytes, uint64_t *offset)
{
    const struct region *region = run_find_region(running_item->runner, pointer, offset);
    return region->private_mask && region_holds(region, *offset, size_bytes) ? region : NULL;
}

void copies_return(uint64_t pointer, uint64_t size_bytes)
{
    uint64_t offset;
    const struct region *region = find_private(pointer, size_bytes, &offset);
    carried.source = NULL;
    if (region)
        pick_up(running_item, region, offset, size_bytes);
}

void copies_receive(uint64_t pointer, uint64_t size_bytes)
{
    uint64_t offset;
    const struct region *region = find_private(pointer, size_bytes, &offset);
    if (TAKE(carried.source) && region && carried.size_bytes == size_bytes)
        memcpy(definedness_shadow(running_item, run_region_start(running_item, region) + offset),
               carried.unset.items, size_bytes);
}

static uint8_t *replace_unset(const struct item *item, const uint8_t *value, uint8_t filler)
{
    uint8_t *replaced = item->runner->scratch;
    for (size_t index = 0; index < carried.size_bytes; index++)
        replaced[index] = carried.unset.items[index] ? filler : value[index];
    return replaced;
}

uint8_t *copies_read_with_junk(struct item *item, const struct region *region, uint64_t offset,
                               uint64_t size_bytes)
{
    uint8_t *address = run_region_start(item, region) + offset;
    pick_up(item, region, offset, size_bytes);
    return TAKE(carried.source) ? replace_unset(item, address, definedness_policy.junk) : address;
}

uint8_t *copies_access(struct item *item, const struct site *site, const struct region *region,
                       uint64_t offset, const void *value)
{
    uint64_t size_bytes = site->size_bytes;
    uint8_t *address = run_region_start(item, region) + offset;
    bool has_unset = value && TAKE(carried.source) == value && carried.size_bytes == size_bytes;
    // A trial must find its junk in a variable, but not in the output, where it is only padding.
    if (has_unset)
        value = replace_unset(item, value, region->memory ? 0 : definedness_policy.junk);
    if (region->private_mask)
        definedness_check(item, site, region, offset, size_bytes);
    else if (region->tool_data)
        races_check(item, site, region, offset, size_bytes, value);
    if (site->kind == SITE_READ)
        pick_up(item, region, offset, size_bytes);
    if (!has_unset)
        return address;
    if (region->private_mask)
        memcpy(definedness_shadow(item, address), carried.unset.items, size_bytes);
    else if (region->tool_data)
        races_note_unset(item, region, offset, size_bytes, carried.unset.items);
    memcpy(address, value, size_bytes);
    return item->runner->scratch;
}
