// Sub-group functions that some work-items may skip need to know who else is at the same call. Each
// call gets its position in the kernel as if everything were inlined, and the scheduler lets the
// earliest go first, as a GPU does. A loop's end is a meeting too, so that nobody laps the others.
#include "kernel/replay/lower/lower.h"
#include "kernel/replay/lower/values.h"

static void move_around(struct build *build, LLVMValueRef call, uint64_t position)
{
    BUILD_CALL(build, call, "inlined_move", build_number(build, position));
    BUILD_CALL(build, LLVMGetNextInstruction(call), "inlined_move", build_number(build, -position));
}

static bool repeats_meeting(LLVMValueRef jump, const struct map *block_positions, uint64_t position)
{
    for (unsigned index = 0; index < LLVMGetNumSuccessors(jump); index++) {
        const uint64_t *start = map_find(block_positions, (uintptr_t)LLVMGetSuccessor(jump, index));
        if (start && *start < position)
            return true;
    }
    return false;
}

// Returns how many positions it takes. A built-in function takes at most one.
static uint64_t place_calls(struct build *build, LLVMValueRef function, const struct map *sizes)
{
    AUTO(map_free) struct map block_positions = {0};
    uint64_t position = 0;
    FOR_EACH_INSTRUCTION (instruction, function) {
        uintptr_t block = (uintptr_t)LLVMGetInstructionParent(instruction);
        if (!map_find(&block_positions, block))
            *map_insert(&block_positions, block) = position;
        const uint64_t *size = map_find(sizes, (uintptr_t)module_callee(instruction));
        if (size && !build_is_program_function(function))
            return 1;
        if (size) {
            move_around(build, instruction, position);
            position += *size;
        } else if (LLVMIsATerminatorInst(instruction) &&
                   repeats_meeting(instruction, &block_positions, position)) {
            move_around(build, build_call(build, instruction, "__hetscope_meet", NULL, 0),
                        position++);
        }
    }
    return position;
}

void lower_meetings(struct build *build)
{
    LLVMValueRef meet = LLVMGetNamedFunction(build->module, "__hetscope_meet");
    if (!meet)
        return;
    AUTO(map_free) struct map sizes = {0};
    *map_insert(&sizes, (uintptr_t)meet) = 1;
    FOR_EACH (function, &build->functions) {
        uint64_t size = place_calls(build, *function, &sizes);
        if (size)
            *map_insert(&sizes, (uintptr_t)*function) = size;
    }
}
