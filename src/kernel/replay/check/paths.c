#include "kernel/replay/check/paths.h"

#include "kernel/replay/lower/values.h"

// clang lays blocks out as the source has them, so a loop is those from its header to the last one
// that jumps back there.
struct loop {
    LLVMBasicBlockRef header;
    uint64_t first;
    uint64_t last;
    LLVMValueRef turn; // a variable, made when first needed
};

struct paths {
    struct build *build;
    struct map waiting; // the functions that can reach a barrier
    struct map block_numbers;
    ARRAY(struct loop) loops; // of the function at hand
    uint64_t step;
};

static uint64_t number_of(const struct paths *paths, LLVMValueRef instruction)
{
    return *map_find(&paths->block_numbers, (uintptr_t)LLVMGetInstructionParent(instruction));
}

static void find_loops(struct paths *paths, LLVMValueRef function)
{
    paths->loops.count = 0;
    values_number_blocks(function, &paths->block_numbers);
    FOR_EACH_BLOCK(block, function)
    {
        struct loop loop = {block, *map_find(&paths->block_numbers, (uintptr_t)block)};
        FOR_EACH_USE (use, LLVMBasicBlockAsValue(block))
            loop.last = GREATER(loop.last, number_of(paths, LLVMGetUser(use)));
        if (loop.last >= loop.first)
            array_push(&paths->loops, loop);
    }
}

static LLVMValueRef build_turn(struct build *build, const struct loop *loop)
{
    return LLVMBuildLoad2(build->builder, LLVMInt64TypeInContext(build->context), loop->turn, "");
}

static void count_turns(struct paths *paths, struct loop *loop)
{
    struct build *build = paths->build;
    LLVMValueRef zero = build_number(build, 0);
    loop->turn =
        values_build_alloca(build, LLVMGetBasicBlockParent(loop->header), LLVMTypeOf(zero));
    LLVMBuildStore(build->builder, zero, loop->turn);
    FOR_EACH_USE (use, LLVMBasicBlockAsValue(loop->header)) {
        values_build_before(build, LLVMGetUser(use));
        if (number_of(paths, LLVMGetUser(use)) < loop->first)
            LLVMBuildStore(build->builder, zero, loop->turn);
    }
    LLVMValueRef start = LLVMGetFirstInstruction(loop->header);
    while (LLVMIsAPHINode(start))
        start = LLVMGetNextInstruction(start);
    values_build_before(build, start);
    LLVMValueRef next =
        LLVMBuildAdd(build->builder, build_turn(build, loop), build_number(build, 1), "");
    LLVMBuildStore(build->builder, next, loop->turn);
}

static LLVMValueRef build_digest_of_turns(struct paths *paths, LLVMValueRef call)
{
    struct build *build = paths->build;
    LLVMValueRef digest = build_number(build, 0);
    uint64_t block = number_of(paths, call);
    FOR_EACH (loop, &paths->loops) {
        if (block < loop->first || block > loop->last)
            continue;
        if (!loop->turn)
            count_turns(paths, loop);
        values_build_before(build, call);
        LLVMValueRef weight = build_number(build, map_hash(paths->step << 32 | loop->first) | 1);
        digest =
            LLVMBuildAdd(build->builder, digest,
                         LLVMBuildMul(build->builder, build_turn(build, loop), weight, ""), "");
    }
    return digest;
}

static void instrument_call(struct paths *paths, LLVMValueRef call)
{
    struct build *build = paths->build;
    paths->step++;
    LLVMValueRef turns = build_digest_of_turns(paths, call);
    BUILD_CALL(build, call, "inlined_move_path", build_number(build, paths->step), turns);
    BUILD_CALL(build, LLVMGetNextInstruction(call), "inlined_move_path",
               build_number(build, -paths->step), LLVMBuildNeg(build->builder, turns, ""));
}

static void instrument_function(struct paths *paths, LLVMValueRef function)
{
    AUTO(array_free) value_list calls = {0};
    FOR_EACH_INSTRUCTION (call, function)
        if (module_callee(call) && map_find(&paths->waiting, (uintptr_t)module_callee(call)))
            array_push(&calls, call);
    if (calls.count)
        map_insert(&paths->waiting, (uintptr_t)function);
    if (!calls.count || !build_is_program_function(function))
        return;
    find_loops(paths, function);
    FOR_EACH (call, &calls)
        instrument_call(paths, *call);
}

void paths_instrument(struct build *build)
{
    struct paths paths = {build};
    map_insert(&paths.waiting,
               (uintptr_t)LLVMGetNamedFunction(build->module, "__hetscope_barrier"));
    FOR_EACH (function, &build->functions)
        instrument_function(&paths, *function);
    map_free(&paths.waiting);
    map_free(&paths.block_numbers);
    array_free(&paths.loops);
}
