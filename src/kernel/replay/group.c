// Runs a work-group: each work-item in turn, until it waits or ends. At most barriers it returns a
// continuation, and the next work-item runs on the same stack. One that waits anywhere else keeps
// that stack, and the next gets a new fiber.
#include "kernel/replay/group.h"
#include "base/processor.h"
#include "kernel/replay/fiber.h"
#include "kernel/replay/findings.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#define STACK_BYTES ((size_t)256 << 10)

__thread struct item *running_item;

static struct room make_room(const struct run *run, size_t piece_bytes)
{
    struct room room = {run_allocate(run->group_items * piece_bytes), piece_bytes};
    madvise(room.start, run->group_items * piece_bytes, MADV_NOHUGEPAGE);
    room.untouched = room.start;
    array_reserve(&room.given_back, run->group_items);
    return room;
}

void group_make_rooms(struct runner *runner)
{
    const struct run *run = runner->run;
    // A guard page, the stack, and a page by which it is shifted.
    runner->stacks = make_room(run, STACK_BYTES + 2 * (size_t)PAGE_BYTES);
    runner->private_memories = make_room(run, (2 * run->build->private_bytes + CACHE_LINE_BYTES) &
                                                  -(size_t)CACHE_LINE_BYTES);
}

static inline uint8_t *take(struct room *room)
{
    if (LIKELY(room->given_back.count))
        return room->given_back.items[--room->given_back.count];
    room->untouched += room->piece_bytes;
    return room->untouched - room->piece_bytes;
}

static inline void give_back(struct room *room, uint8_t *piece)
{
    room->given_back.items[room->given_back.count++] = piece;
}

static void take_all_back(struct room *room)
{
    room->given_back.count = 0;
    for (uint8_t *piece = room->start; piece < room->untouched; piece += room->piece_bytes)
        give_back(room, piece);
}

static struct item *take_next(struct runner *runner)
{
    while (runner->next_item < runner->end_item) {
        struct item *item = runner->next_item++;
        if (item->state <= ITEM_PAUSED)
            return item;
    }
    return NULL;
}

static void fiber_main(void);

static void *start_fiber(struct runner *runner)
{
    bool is_new = !runner->stacks.given_back.count;
    uint8_t *stack = runner->new_stack = take(&runner->stacks);
    if (is_new && mprotect(stack, PAGE_BYTES, PROT_NONE) != 0)
        _exit(GROUP_OUT_OF_MEMORY);
    // Shifted, so that the tops of the stacks do not all compete for one set of the cache.
    size_t shift = (uintptr_t)stack / PAGE_BYTES * 5 / 2 * CACHE_LINE_BYTES % PAGE_BYTES;
    return fiber_prepare(stack + PAGE_BYTES + STACK_BYTES + shift, fiber_main);
}

// Work-items hand over to each other directly: they mostly wait in the same call, so the processor
// predicts the returns.
static inline void hand_over(struct runner *runner, void **saved, struct item *next)
{
    if (!next) {
        fiber_switch(saved, runner->stack_pointer);
        return;
    }
    running_item = next;
    fiber_switch(saved, next->stack_pointer ?: start_fiber(runner));
}

static inline void run_item(struct runner *runner, struct item *item)
{
    if (item->resume) {
        item->resume = item->resume(item);
    } else {
        item->private_memory = take(&runner->private_memories);
        item->resume = runner->run->build->entry(item, runner->run->arguments.items);
    }
    if (!item->resume) {
        item->state = ITEM_FINISHED;
        give_back(&runner->private_memories, item->private_memory);
    }
    item->stack_pointer = NULL;
    runner->state_counts[item->state]++;
}

static void fiber_main(void)
{
    struct item *item = running_item;
    struct runner *runner = item->runner;
    uint8_t *stack = runner->new_stack;
    do {
        running_item = item;
        run_item(runner, item);
    } while ((item = take_next(runner)) && !item->stack_pointer);
    give_back(&runner->stacks, stack);
    hand_over(runner, &runner->ended_stack_pointer, item);
}

void group_resume(struct item *first, unsigned count)
{
    struct runner *runner = first->runner;
    runner->next_item = first;
    runner->end_item = first + count;
    struct item *next = runner->is_abandoned ? NULL : take_next(runner);
    if (next)
        hand_over(runner, &runner->stack_pointer, next);
}

void group_yield(struct item *item, enum item_state state)
{
    struct runner *runner = item->runner;
    item->state = state;
    runner->state_counts[state]++;
    hand_over(runner, &item->stack_pointer, take_next(runner));
}

void group_abandon(struct item *item)
{
    item->runner->is_abandoned = true;
    fiber_switch(&item->stack_pointer, item->runner->stack_pointer);
    abort();
}

static void report_divergence(struct item *waiter, const struct item *other)
{
    const struct runner *runner = waiter->runner;
    bool has_ended = other->state == ITEM_FINISHED;
    struct finding_kind kind = {"barrier-divergence", NULL, waiter->place,
                                has_ended ? 0 : other->place};
    if (findings_is_repeat(waiter, &kind))
        return;
    AUTO(buffer_free) struct buffer deed = {0};
    buffer_append_text(&deed, "waits at a barrier that ");
    findings_name_item(&deed, runner->run, runner->group, other->index);
    buffer_append_text(&deed, has_ended ? " never reaches: it has already ended"
                              : other->place != waiter->place
                                  ? " does not reach: it waits at another"
                              : other->path != waiter->path
                                  ? " does not reach: it waits on that line, but in another call"
                                  : " reaches in another turn of a loop");
    findings_add(waiter, &kind, &(struct finding_other){runner->group, other->index}, deed.data);
}

// Those that wait go on even where others never come, so that one run finds the later faults too.
static void pass_barrier(struct item *first, unsigned count, enum item_state state)
{
    struct runner *runner = first->runner;
    struct item *waiter = first;
    while (waiter->state != state)
        waiter++;
    if (runner->tool->pass_barrier)
        runner->tool->pass_barrier(runner, first, count, state == ITEM_AT_SUB_GROUP_BARRIER);
    const struct item *stray = NULL;
    unsigned passed = 0;
    for (struct item *item = first; item < first + count; item++) {
        bool is_there = item->state == state && item->place == waiter->place &&
                        item->path == waiter->path && item->turns == waiter->turns;
        if (UNLIKELY(!is_there) && !stray)
            stray = item;
        passed += item->state == state;
        item->state = item->state == state ? ITEM_RUNNABLE : item->state;
    }
    runner->state_counts[state] -= passed;
    if (stray)
        report_divergence(waiter, stray);
}

static void pass_sub_group_barriers(struct runner *runner)
{
    unsigned size = runner->run->sub_group_size;
    for (unsigned start = 0; start < runner->item_count; start += size) {
        unsigned count = LESSER(size, runner->item_count - start);
        unsigned states = 0;
        for (unsigned index = start; index < start + count; index++)
            states |= 1U << runner->items[index].state;
        if (states & 1U << ITEM_AT_SUB_GROUP_BARRIER && states % (1U << (ITEM_PAUSED + 1)) == 0)
            pass_barrier(runner->items + start, count, ITEM_AT_SUB_GROUP_BARRIER);
    }
}

static void hold_meeting(struct item *first, unsigned count)
{
    uint32_t earliest = UINT32_MAX;
    for (const struct item *item = first; item < first + count; item++) {
        if (item->state <= ITEM_PAUSED)
            return;
        if (item->state == ITEM_MEETING)
            earliest = LESSER(earliest, item->position);
    }
    for (struct item *item = first; item < first + count; item++) {
        item->has_met = item->state == ITEM_MEETING && item->position == earliest;
        item->state = item->has_met ? ITEM_RUNNABLE : item->state;
        item->runner->state_counts[ITEM_MEETING] -= item->has_met;
    }
}

static void hold_meetings(struct runner *runner)
{
    unsigned size = runner->run->sub_group_size;
    for (unsigned start = 0; start < runner->item_count; start += size)
        hold_meeting(runner->items + start, LESSER(size, runner->item_count - start));
}

static void start_items(struct runner *runner)
{
    unsigned index = 0;
    for (unsigned z = 0; z < runner->local_size[2]; z++)
        for (unsigned y = 0; y < runner->local_size[1]; y++)
            for (unsigned x = 0; x < runner->local_size[0]; x++, index++)
                runner->items[index] = (struct item){
                    .fuel = GROUP_FUEL, .runner = runner, .local_id = {x, y, z}, .index = index};
    runner->item_count = index;
}

static void start_group(struct runner *runner, uint64_t group)
{
    runner->group = group;
    run_group_id(runner->run, group, runner->group_id);
    run_group_size(runner->run, runner->group_id, runner->local_size);
    start_items(runner);
    memset(runner->state_counts, 0, sizeof runner->state_counts);
    runner->group_start_ns = 0;
    if (runner->is_abandoned) {
        take_all_back(&runner->stacks);
        take_all_back(&runner->private_memories);
        ASAN_UNPOISON_MEMORY_REGION(runner->stacks.start,
                                    (size_t)(runner->stacks.untouched - runner->stacks.start));
    }
    runner->is_abandoned = false;
    if (runner->tool->start_group)
        runner->tool->start_group(runner);
}

static bool run_to_end(struct runner *runner, uint64_t group)
{
    const struct tool *tool = runner->tool;
    const unsigned *counts = runner->state_counts;
    start_group(runner, group);
    while (counts[ITEM_FINISHED] < runner->item_count) {
        if (counts[ITEM_MEETING])
            hold_meetings(runner);
        if (counts[ITEM_AT_SUB_GROUP_BARRIER])
            pass_sub_group_barriers(runner);
        else if (counts[ITEM_AT_GROUP_BARRIER] + counts[ITEM_FINISHED] == runner->item_count)
            pass_barrier(runner->items, runner->item_count, ITEM_AT_GROUP_BARRIER);
        if (tool->resume)
            tool->resume(runner);
        else
            group_resume(runner->items, runner->item_count);
        if (runner->is_abandoned)
            return false;
    }
    runner->finished_groups++;
    runner->finished_items += runner->item_count;
    if (tool->finish_group)
        tool->finish_group(runner);
    return true;
}

bool group_run(struct runner *runner, uint64_t group)
{
    if (!runner->run->build->flushes_denormals)
        return run_to_end(runner, group);
    processor_flush_denormals(true);
    bool has_ended = run_to_end(runner, group);
    processor_flush_denormals(false);
    return has_ended;
}
