#include "kernel/replay/count/events.h"

#include "base/memory.h"
#include "kernel/replay/count/prices.h"
#include "kernel/replay/inlined.h"
#include "kernel/replay/lower/values.h"

static void join_latches(struct build *build, LLVMBasicBlockRef header, const struct map *numbers)
{
    AUTO(array_free) value_list jumps = {0};
    LLVMBasicBlockRef last = header;
    FOR_EACH_USE (use, LLVMBasicBlockAsValue(header)) {
        LLVMBasicBlockRef source = LLVMGetInstructionParent(LLVMGetUser(use));
        uint64_t number = *map_find(numbers, (uintptr_t)source);
        if (number >= *map_find(numbers, (uintptr_t)header))
            array_push(&jumps, LLVMGetUser(use));
        last = number > *map_find(numbers, (uintptr_t)last) ? source : last;
    }
    if (jumps.count < 2 || LLVMIsAPHINode(LLVMGetFirstInstruction(header)))
        return;
    LLVMBasicBlockRef latch = LLVMInsertBasicBlockInContext(build->context, last, "");
    LLVMMoveBasicBlockAfter(latch, last);
    FOR_EACH (jump, &jumps)
        for (unsigned index = 0; index < LLVMGetNumSuccessors(*jump); index++)
            if (LLVMGetSuccessor(*jump, index) == header)
                LLVMSetSuccessor(*jump, index, latch);
    values_build_before(build, LLVMGetBasicBlockTerminator(last));
    LLVMPositionBuilderAtEnd(build->builder, latch);
    LLVMBuildBr(build->builder, header);
}

void events_join_latches(struct build *build)
{
    FOR_EACH (function, &build->functions) {
        if (!build_is_program_function(*function))
            continue;
        AUTO(map_free) struct map numbers = {0};
        values_number_blocks(*function, &numbers);
        FOR_EACH_BLOCK(block, *function)
        if (map_find(&numbers, (uintptr_t)block))
            join_latches(build, block, &numbers);
    }
}

// A stretch of code that one set of lanes runs.
struct stretch {
    uint32_t event;
    bool is_untraced; // its event has a number, but no code yet
    bool is_latest;   // no other event can have come since its own
    uint8_t room;     // events that the trace is known to hold
};

// A block whose only event is the one before its branch, as in a loop's condition.
struct bare_branch {
    LLVMValueRef trace;
    uint32_t event;
};

struct walk {
    struct build *build;
    struct event_table *table;
    const struct site *site; // the next; they are in the order of the instructions
    struct stretch stretch;
    struct map entry_events; // of the program's functions
    struct map tracing;      // functions that trace or wait, themselves or in what they call
    struct map block_ends;   // their stretches
    LLVMValueRef function;
    LLVMValueRef latest_trace;
    ARRAY(struct bare_branch) bare_branches; // of the function
};

static uint32_t add_event(struct walk *walk)
{
    array_push(&walk->table->events, (struct event){0});
    return (uint32_t)walk->table->events.count - 1;
}

static struct event *trace(struct walk *walk, LLVMValueRef before, const struct site *site)
{
    struct build *build = walk->build;
    struct stretch *stretch = &walk->stretch;
    if (!stretch->is_untraced)
        stretch->event = add_event(walk);
    if (!stretch->room) {
        build_call(build, before, "inlined_make_room", NULL, 0);
        stretch->room = TRACE_SLACK;
    }
    *stretch = (struct stretch){stretch->event, false, true, stretch->room - 1};
    uint64_t entry = (uint64_t)stretch->event << TRACE_EVENT_SHIFT;
    walk->latest_trace = BUILD_CALL(
        build, before, site && site->is_generic ? "inlined_trace_generic" : "inlined_trace",
        build_number(build, entry | (site ? trace_space(site->space) : 0)),
        site ? LLVMGetOperand(site->instruction, site->operand) : build_number(build, 0));
    map_insert(&walk->tracing, (uintptr_t)walk->function);
    struct event *event = &walk->table->events.items[stretch->event];
    event->place = build_place_of(build, before);
    return event;
}

static bool walk_sites(struct walk *walk, LLVMValueRef instruction)
{
    const struct site *first = walk->site;
    const struct site *end = walk->build->sites.items + walk->build->sites.count;
    for (; walk->site < end && walk->site->instruction == instruction; walk->site++) {
        const struct site *site = walk->site;
        if (site->is_internal || !site->size_bytes ||
            (site->space == SPACE_PRIVATE && !site->is_generic))
            continue;
        struct event *event = trace(walk, instruction, site);
        event->size_bytes = (uint32_t)LESSER(site->size_bytes, (uint64_t)UINT32_MAX);
        event->kind = site->kind;
        event->is_atomic = site->is_atomic;
    }
    return walk->site != first;
}

static void walk_call(struct walk *walk, LLVMValueRef call, bool is_program)
{
    LLVMValueRef callee = module_callee(call);
    bool is_tracing = map_find(&walk->tracing, (uintptr_t)callee);
    const uint64_t *heir = map_find(&walk->entry_events, (uintptr_t)callee);
    // Without an event between them, lanes would mix up two calls of one function.
    if (is_program && is_tracing && (!walk->stretch.is_latest || !heir))
        trace(walk, call, NULL);
    if (is_program && heir)
        array_push(&walk->table->inheritances,
                   (struct inheritance){(uint32_t)*heir, walk->stretch.event});
    if (is_tracing) {
        map_insert(&walk->tracing, (uintptr_t)walk->function);
        walk->stretch.is_latest = false;
        walk->stretch.room = 0;
    }
}

static void walk_terminator(struct walk *walk, LLVMValueRef terminator)
{
    bool is_branch = LLVMGetNumSuccessors(terminator) > 1;
    bool is_bare = is_branch && walk->stretch.is_untraced;
    if (walk->stretch.is_untraced || (is_branch && !walk->stretch.is_latest))
        trace(walk, terminator, NULL);
    if (is_bare)
        array_push(&walk->bare_branches,
                   (struct bare_branch){walk->latest_trace, walk->stretch.event});
    if (is_branch)
        walk->table->events.items[walk->stretch.event].branch_place =
            build_place_of(walk->build, terminator);
}

static void add_tallies(struct walk *walk, LLVMValueRef instruction, bool is_site)
{
    struct price price = prices_of(instruction);
    price.amounts[COUNTER_ACTIVE_LANES] += is_site;
    for (uint32_t counter = 0; counter < REPLAY_COUNTER_COUNT; counter++)
        if (price.amounts[counter])
            array_push(&walk->table->tallies,
                       (struct tally){walk->stretch.event, build_place_of(walk->build, instruction),
                                      counter, price.amounts[counter]});
}

// A block that is simply fallen into goes on with the stretch before it.
static struct stretch start_stretch(struct walk *walk, LLVMBasicBlockRef block)
{
    LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block));
    if (use && !LLVMGetNextUse(use) && LLVMGetNumSuccessors(LLVMGetUser(use)) == 1) {
        const uint64_t *end =
            map_find(&walk->block_ends, (uintptr_t)LLVMGetInstructionParent(LLVMGetUser(use)));
        struct stretch stretch;
        if (end)
            return *(struct stretch *)memcpy(&stretch, end, sizeof stretch);
    }
    bool is_entry = block == LLVMGetEntryBasicBlock(walk->function);
    struct stretch stretch = {.event = add_event(walk), .is_untraced = !is_entry};
    if (is_entry)
        *map_insert(&walk->entry_events, (uintptr_t)walk->function) = stretch.event;
    return stretch;
}

static void walk_block(struct walk *walk, LLVMBasicBlockRef block)
{
    // A built-in function counts as one operation; only its accesses are traced.
    bool is_program = build_is_program_function(walk->function);
    walk->stretch = is_program ? start_stretch(walk, block) : (struct stretch){0};
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;
         instruction = LLVMGetNextInstruction(instruction)) {
        bool is_site = walk_sites(walk, instruction);
        if (module_callee(instruction))
            walk_call(walk, instruction, is_program);
        if (is_program && LLVMIsATerminatorInst(instruction))
            walk_terminator(walk, instruction);
        if (is_program)
            add_tallies(walk, instruction, is_site);
    }
    _Static_assert(sizeof walk->stretch <= sizeof(uint64_t), "it is kept as a map's value");
    memcpy(map_insert(&walk->block_ends, (uintptr_t)block), &walk->stretch, sizeof walk->stretch);
}

// Where every way into such a block is a plain jump, the event before the jump can stand for it.
static void spare_trace(struct walk *walk, const struct bare_branch *branch)
{
    LLVMValueRef block = LLVMBasicBlockAsValue(LLVMGetInstructionParent(branch->trace));
    FOR_EACH_USE (use, block)
        if (LLVMGetNumSuccessors(LLVMGetUser(use)) > 1)
            return;
    FOR_EACH_USE (use, block) {
        LLVMValueRef jump = LLVMGetUser(use);
        struct stretch end;
        memcpy(&end, map_find(&walk->block_ends, (uintptr_t)LLVMGetInstructionParent(jump)),
               sizeof end);
        if (end.is_latest) {
            walk->table->events.items[end.event].sequel = branch->event;
            continue;
        }
        build_call(walk->build, jump, "inlined_make_room", NULL, 0);
        LLVMInsertIntoBuilder(walk->build->builder, LLVMInstructionClone(branch->trace));
    }
    LLVMInstructionEraseFromParent(LLVMGetPreviousInstruction(branch->trace)); // made room for it
    LLVMInstructionEraseFromParent(branch->trace);
}

void events_instrument(struct build *build)
{
    struct walk walk = {build, NEW(struct event_table), build->sites.items};
    build->tool_data = walk.table;
    add_event(&walk);
    static const char *const waits[] = {"__hetscope_barrier", "__hetscope_meet"};
    for (size_t index = 0; index < LENGTH(waits); index++)
        if (LLVMGetNamedFunction(build->module, waits[index]))
            map_insert(&walk.tracing, (uintptr_t)LLVMGetNamedFunction(build->module, waits[index]));
    FOR_EACH (function, &build->functions) {
        walk.function = *function;
        FOR_EACH_BLOCK(block, *function)
        walk_block(&walk, block);
        FOR_EACH (branch, &walk.bare_branches)
            spare_trace(&walk, branch);
        walk.bare_branches.count = 0;
    }
    walk.table->kernel_event = (uint32_t)*map_insert(&walk.entry_events, (uintptr_t)build->kernel);
    map_free(&walk.entry_events);
    map_free(&walk.tracing);
    map_free(&walk.block_ends);
    array_free(&walk.bare_branches);
}

void events_free(struct build *build)
{
    struct event_table *table = build->tool_data;
    if (!table)
        return;
    array_free(&table->events);
    array_free(&table->tallies);
    array_free(&table->inheritances);
    free(table);
}
