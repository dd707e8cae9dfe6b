#include "kernel/replay/lower/lower.h"
#include "kernel/replay/lower/values.h"

static LLVMValueRef build_constant(LLVMTypeRef type, uint64_t number)
{
    LLVMValueRef scalar = LLVMConstInt(values_scalar_of(type), number, true);
    if (values_scalar_of(type) == type)
        return scalar;
    AUTO(array_free) value_list components = {0};
    while (components.count < values_width_of(type))
        array_push(&components, scalar);
    return LLVMConstVector(components.items, components.count);
}

// OpenCL leaves the result open where the host's processor would trap.
static void guard_division(struct build *build, LLVMValueRef division, bool is_signed)
{
    LLVMBuilderRef builder = build->builder;
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    LLVMTypeRef type = LLVMTypeOf(divisor);
    if (LLVMIsAConstantInt(divisor) && LLVMConstIntGetSExtValue(divisor) > 0)
        return;
    values_build_before(build, division);
    divisor = LLVMBuildFreeze(builder, divisor, "");
    LLVMValueRef traps = LLVMBuildIsNull(builder, divisor, "");
    if (is_signed) {
        unsigned bits = LESSER(LLVMGetIntTypeWidth(values_scalar_of(type)), 64U);
        LLVMValueRef least = build_constant(type, UINT64_MAX << (bits - 1));
        LLVMValueRef overflows = LLVMBuildAnd(
            builder, LLVMBuildICmp(builder, LLVMIntEQ, divisor, LLVMConstAllOnes(type), ""),
            LLVMBuildICmp(builder, LLVMIntEQ, LLVMGetOperand(division, 0), least, ""), "");
        traps = LLVMBuildOr(builder, traps, overflows, "");
    }
    LLVMSetOperand(division, 1,
                   LLVMBuildSelect(builder, traps, build_constant(type, 1), divisor, ""));
}

static bool jumps_back(LLVMValueRef jump, const struct map *block_numbers)
{
    uint64_t own = *map_find(block_numbers, (uintptr_t)LLVMGetInstructionParent(jump));
    for (unsigned index = 0; index < LLVMGetNumSuccessors(jump); index++)
        if (*map_find(block_numbers, (uintptr_t)LLVMGetSuccessor(jump, index)) <= own)
            return true;
    return false;
}

// Whether a built-in function can meet a barrier or a finding, which need a place.
static bool needs_place(LLVMValueRef function, const struct map *needy)
{
    FOR_EACH_INSTRUCTION (instruction, function)
        if (map_find(needy, (uintptr_t)module_callee(instruction)))
            return true;
    return map_find(needy, (uintptr_t)function);
}

static void find_needy(const struct build *build, struct map *needy)
{
    FOR_EACH_FUNCTION (function, build->module) {
        const char *name = module_name_of(function);
        if (strstr(name, "__hetscope_") == name && strcmp(name, "__hetscope_fact") != 0)
            map_insert(needy, (uintptr_t)function);
    }
    FOR_EACH (site, &build->sites) {
        LLVMValueRef function =
            LLVMGetBasicBlockParent(LLVMGetInstructionParent(site->instruction));
        if (!site->is_internal && !build_is_program_function(function))
            map_insert(needy, (uintptr_t)function);
    }
    FOR_EACH (function, &build->functions)
        if (!build_is_program_function(*function) && needs_place(*function, needy))
            map_insert(needy, (uintptr_t)*function);
}

// Functions that each call the next twice run for ever without any loop.
static void find_callers(const struct build *build, struct map *callers)
{
    FOR_EACH (function, &build->functions)
        FOR_EACH_INSTRUCTION (instruction, *function)
            if (module_callee(instruction) && build_is_program_function(module_callee(instruction)))
                map_insert(callers, (uintptr_t)*function);
}

static void guard(struct build *build, LLVMValueRef instruction, const struct map *block_numbers,
                  const struct map *needy)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    const char *notice = NULL;
    if (opcode == LLVMSDiv || opcode == LLVMSRem || opcode == LLVMUDiv || opcode == LLVMURem)
        guard_division(build, instruction, opcode == LLVMSDiv || opcode == LLVMSRem);
    else if (opcode == LLVMUnreachable)
        build_call(build, instruction, "inlined_trap", NULL, 0);
    else if (LLVMIsATerminatorInst(instruction) && jumps_back(instruction, block_numbers))
        notice = "inlined_spend_fuel";
    else if (map_find(needy, (uintptr_t)module_callee(instruction)) &&
             build_place_of(build, instruction))
        notice = "inlined_set_place";
    if (notice)
        BUILD_CALL(build, instruction, notice,
                   build_number(build, build_place_of(build, instruction)));
}

void lower_guard(struct build *build)
{
    AUTO(map_free) struct map needy = {0};
    AUTO(map_free) struct map block_numbers = {0};
    AUTO(map_free) struct map callers = {0};
    find_needy(build, &needy);
    find_callers(build, &callers);
    FOR_EACH (function, &build->functions)
        values_number_blocks(*function, &block_numbers);
    AUTO(array_free) value_list instructions = values_list_instructions(build);
    FOR_EACH (instruction, &instructions) {
        guard(build, *instruction, &block_numbers, &needy);
        if (module_callee(*instruction) &&
            map_find(&callers, (uintptr_t)module_callee(*instruction)))
            BUILD_CALL(build, *instruction, "inlined_spend_fuel",
                       build_number(build, build_place_of(build, *instruction)));
    }
}
