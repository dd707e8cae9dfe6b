#include "kernel/replay/check/watcher.h"

// Writes cover whole granules, so two of them in one granule do overlap.
static void choose_granules(const struct run *run, struct race_state *state)
{
    uint64_t bits[2] = {16, 16};
    FOR_EACH (site, &run->build->sites) {
        uint64_t own = site->kind == SITE_READ ? 0 : site->alignment | (site->size_bytes ?: 1);
        bits[LOCAL_CLOCK] |= site->space == SPACE_LOCAL || site->is_generic ? own : 0;
        bits[GLOBAL_CLOCK] |= site->space == SPACE_GLOBAL || site->is_generic ? own : 0;
    }
    FOR_EACH (argument, &run->snapshot->arguments)
        bits[GLOBAL_CLOCK] |= argument->offset_bytes;
    for (int clock = 0; clock < 2; clock++)
        state->granule_shifts[clock] = (unsigned)__builtin_ctzll(bits[clock]);
}

static void watch_region(struct run *run, struct region *region, uint64_t first_granule)
{
    struct watched_view *view = region->tool_data = arena_allocate(&run->arena, sizeof *view);
    view->first_granule = first_granule;
}

static void watch_memory(struct run *run, size_t index, unsigned shift)
{
    struct race_state *state = run->tool_data;
    const struct snapshot_memory *memory = &run->snapshot->memories.items[index];
    bool is_watched = holes_bytes(&memory->holes);
    for (size_t number = 0; number < run->regions.count; number++)
        is_watched |= run->regions.items[number].memory == memory && run_may_write(run, number);
    if (!is_watched)
        return;
    uint64_t first = shadow_reserve(&state->shadow, memory->size_bytes >> shift);
    state->first_granules[index] = first;
    FOR_EACH (region, &run->regions)
        if (region->memory == memory)
            watch_region(run, region, first + (region_offset_in_memory(region) >> shift));
}

void races_start_run(struct run *run)
{
    struct race_state *state = run->tool_data = run_allocate(sizeof *state);
    choose_granules(run, state);
    state->released_intervals = run_allocate(UINT32_MAX / 8);
    unsigned shift = state->granule_shifts[GLOBAL_CLOCK];
    size_t count = run->snapshot->memories.count;
    state->first_granules = arena_allocate(&run->arena, (count + 1) * sizeof(uint64_t));
    for (size_t index = 0; index < count; index++)
        watch_memory(run, index, shift);
    FOR_EACH (region, &run->regions) {
        if (region->space == SPACE_GLOBAL && !region->memory && region->size_bytes)
            watch_region(run, region, shadow_reserve(&state->shadow, region->size_bytes >> shift));
        if (region->tool_data || region->space == SPACE_LOCAL)
            region->unwatched_read_bytes = 0;
    }
}

void races_rest(struct run *run)
{
    shadow_fold(&((struct race_state *)run->tool_data)->shadow);
    FOR_EACH (runner, &run->runners)
        ((struct watcher *)(*runner)->tool_data)->supply = (struct slot_supply){0};
}

void races_start_runner(struct runner *runner)
{
    const struct run *run = runner->run;
    const struct race_state *state = run->tool_data;
    struct watcher *watcher = runner->tool_data = run_allocate(sizeof *watcher);
    for (int clock = 0; clock < 2; clock++) {
        uint32_t share = UINT32_MAX / (clock == GLOBAL_CLOCK ? run->thread_count : 1);
        uint32_t first = clock == GLOBAL_CLOCK ? runner->number * share : 0;
        watcher->clocks[clock] = (struct clock){
            .now = first,
            .last = first + share,
            .granule_shift = state->granule_shifts[clock],
            .sub_group_starts = run_allocate(GROUP_ITEM_LIMIT * sizeof(uint32_t)),
            .releases = run_allocate(GROUP_ITEM_LIMIT * sizeof(uint32_t)),
        };
    }
    unsigned shift = state->granule_shifts[LOCAL_CLOCK];
    watcher->local_granules =
        run_allocate(((run->local_bytes >> shift) + 1) * sizeof(struct granule));
    watcher->synchronization = run_allocate(GROUP_ITEM_LIMIT);
    for (size_t number = 0; number < run->regions.count; number++)
        if (run->regions.items[number].space == SPACE_LOCAL)
            runner->regions[number].tool_data =
                watcher->local_granules + (run->regions.items[number].start >> shift);
}

static uint32_t tick(struct runner *runner, struct clock *clock)
{
    if (clock->now < clock->last)
        return ++clock->now;
    ((struct race_state *)runner->run->tool_data)->is_out_of_intervals = true;
    runner->run->is_ending = true;
    return clock->now;
}

void races_start_group(struct runner *runner)
{
    struct watcher *watcher = runner->tool_data;
    for (struct clock *clock = watcher->clocks; clock < watcher->clocks + 2; clock++)
        clock->group_start = clock->phase_start = tick(runner, clock);
    if (runner->run->thread_count == 1)
        array_push(&watcher->group_starts,
                   (struct group_start){watcher->clocks[GLOBAL_CLOCK].now, runner->group});
    memset(watcher->synchronization, 0, runner->item_count);
    watcher->is_group_synchronized = false;
    watcher->first_unreleased = watcher->clocks[GLOBAL_CLOCK].now;
}

void races_pass_barrier(struct runner *runner, struct item *first, unsigned count,
                        bool is_sub_group)
{
    struct watcher *watcher = runner->tool_data;
    struct item *waiter = first;
    while (waiter < first + count - 1 &&
           waiter->state != (is_sub_group ? ITEM_AT_SUB_GROUP_BARRIER : ITEM_AT_GROUP_BARRIER))
        waiter++;
    // CLK_IMAGE_MEM_FENCE, the next bit, orders images, which are global memory here.
    unsigned fences = waiter->fences | (waiter->fences & 4) >> 1;
    for (int index = 0; index < 2; index++) {
        struct clock *clock = &watcher->clocks[index];
        if (fences >> index & 1)
            *(is_sub_group ? &clock->sub_group_starts[first->index / runner->run->sub_group_size]
                           : &clock->phase_start) = tick(runner, clock);
    }
}

void watcher_note_synchronization(const struct item *item, unsigned what)
{
    struct watcher *watcher = item->runner->tool_data;
    watcher->synchronization[item->index] |= what;
    watcher->is_group_synchronized |= watcher->synchronization[item->index] == IS_SYNCHRONIZED;
}

void watcher_note_release(const struct item *item)
{
    struct watcher *watcher = item->runner->tool_data;
    struct race_state *state = item->runner->run->tool_data;
    for (struct clock *clock = watcher->clocks; clock < watcher->clocks + 2; clock++)
        clock->releases[item->index] =
            watcher->has_unreleased_access ? tick(item->runner, clock) : clock->now;
    watcher->has_unreleased_access = false;
    for (uint32_t *next = &watcher->first_unreleased; *next < watcher->clocks[GLOBAL_CLOCK].now;
         ++*next)
        atomic_fetch_or(&state->released_intervals[*next / 8], 1 << *next % 8);
}

bool watcher_may_be_synchronized(const struct item *item, const struct clock *clock, bool is_near,
                                 union access earlier)
{
    const struct watcher *watcher = item->runner->tool_data;
    const struct race_state *state = item->runner->run->tool_data;
    if (is_near)
        return watcher->synchronization[item->index] == IS_SYNCHRONIZED &&
               (earlier.is_atomic || earlier.interval < clock->releases[earlier.index]);
    return watcher->is_group_synchronized &&
           (earlier.is_atomic ||
            state->released_intervals[earlier.interval / 8] >> earlier.interval % 8 & 1);
}

void races_note_fence(void)
{
    watcher_note_synchronization(running_item, HAS_FENCED);
}
