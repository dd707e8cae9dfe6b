// Runs a work-group: each work-item in turn, on a fiber, until it waits at a barrier or ends.
#include "kernel/replay/group.h"
#include "base/processor.h"
#include "kernel/replay/fiber.h"
#include "kernel/replay/findings.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#define STACK_BYTES ((size_t)256 << 10)

__thread struct item *running_item;

// A guard page, the stack, a page by which the stack is shifted, and private memory.
static size_t fiber_bytes(const struct run *run)
{
    size_t bytes = STACK_BYTES + 2 * (PAGE_BYTES + run->build->private_bytes);
    return (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
}

size_t group_stacks_bytes(const struct run *run)
{
    return run->group_items * fiber_bytes(run);
}

// Shifted, so that the tops of the stacks do not all compete for one set of the cache.
static uint8_t *stack_top(const struct runner *runner, size_t number)
{
    return runner->stacks + number * fiber_bytes(runner->run) + PAGE_BYTES + STACK_BYTES +
           number * 5 * CACHE_LINE_BYTES % PAGE_BYTES;
}

static uint8_t *take_stack(struct runner *runner)
{
    if (runner->free_stacks.count)
        return runner->free_stacks.items[--runner->free_stacks.count];
    if (mprotect(runner->stacks + runner->used_stacks * fiber_bytes(runner->run), PAGE_BYTES,
                 PROT_NONE) != 0)
        _exit(GROUP_OUT_OF_MEMORY);
    return stack_top(runner, runner->used_stacks++);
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

// Work-items hand over to each other directly: they mostly wait in the same call, so the processor
// predicts the returns.
static inline void hand_over(struct runner *runner, void **saved, struct item *next)
{
    if (!next) {
        fiber_switch(saved, runner->stack_pointer);
        return;
    }
    if (!next->private_memory) {
        next->private_memory = take_stack(runner);
        next->stack_pointer = fiber_prepare(next->private_memory, fiber_main);
    }
    running_item = next;
    fiber_switch(saved, next->stack_pointer);
}

static void fiber_main(void)
{
    struct runner *runner = running_item->runner;
    const struct run *run = runner->run;
    uint8_t *stack = running_item->private_memory;
    struct item *next;
    for (;;) {
        run->build->entry(run->arguments.items);
        running_item->state = ITEM_FINISHED;
        runner->state_counts[ITEM_FINISHED]++;
        next = take_next(runner);
        if (!next || next->private_memory)
            break;
        next->private_memory = stack;
        running_item = next;
    }
    runner->free_stacks.items[runner->free_stacks.count++] = stack;
    hand_over(runner, &running_item->stack_pointer, next);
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
                                  : " does not reach: it waits on that line, but in another call");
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
        bool is_there =
            item->state == state && item->place == waiter->place && item->path == waiter->path;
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
        runner->free_stacks.count = 0;
        for (size_t number = 0; number < runner->used_stacks; number++) {
            array_push(&runner->free_stacks, stack_top(runner, number));
            ASAN_UNPOISON_MEMORY_REGION(stack_top(runner, number) - STACK_BYTES, STACK_BYTES);
        }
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
