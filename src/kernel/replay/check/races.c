#include "kernel/replay/check/races.h"

#include "kernel/replay/check/definedness.h"
#include "kernel/replay/findings.h"

#include <sys/mman.h>

// As barrier's flags number them.
enum {
    LOCAL_CLOCK,
    GLOBAL_CLOCK
};

enum {
    HAS_FENCED = 1,
    HAS_UPDATED = 2,
    IS_SYNCHRONIZED = HAS_FENCED | HAS_UPDATED
};

// One word, so that other threads see it whole. Interval 0 is no access.
union access {
    struct {
        uint32_t interval;
        uint16_t place;
        uint16_t index : 13;
        uint16_t is_atomic : 1;
        uint16_t is_shared : 1;  // a read that another group made too; a write that covers one
        uint16_t is_crowded : 1; // or another work-item of its own; see `second_reads`
    };
    uint64_t word;
};

struct granule {
    _Atomic uint64_t write;
    _Atomic uint64_t read;
};

struct clock {
    uint32_t now;
    uint32_t group_start;
    uint32_t phase_start; // the group's last barrier
    uint32_t last;        // of those that this runner may use
    unsigned granule_shift;
    uint32_t *sub_group_starts;
    uint32_t *releases; // for each work-item, the interval after its last atomic write
};

struct group_start {
    uint32_t interval;
    uint64_t group;
};

// An access that its granule has no room for. They are seldom needed, so a cache will do.
struct spilled {
    const struct granule *granule;
    union access access;
};

#define SPILLED_COUNT (1 << 14)

struct watcher {
    struct clock clocks[2];
    struct granule *local_granules;
    ARRAY(struct group_start) group_starts; // on the global clock, where groups run in turn
    // A fence with an atomic may be a lock or a flag. Its work-item is taken to come after every
    // access that was followed by an atomic write; and towards other groups, all of its group is.
    uint8_t *synchronization;
    bool is_group_synchronized;
    bool has_unreleased_access;
    uint32_t first_unreleased; // on the global clock
    // A work-item that writes what it was the first to read races with the second to read it.
    struct spilled second_reads[SPILLED_COUNT];
    // A barrier orders a plain write before its own group's atomic ones, but not before another's.
    struct spilled covered_writes[SPILLED_COUNT];
};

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

static struct granule *make_granules(uint64_t size_bytes, unsigned shift)
{
    size_t bytes = ((size_bytes >> shift) + 1) * sizeof(struct granule);
    struct granule *granules = run_allocate(bytes);
    madvise(granules, bytes, MADV_HUGEPAGE);
    return granules;
}

static void watch_memory(struct run *run, const struct snapshot_memory *memory, unsigned shift)
{
    bool is_watched = memory->is_unwritten;
    for (size_t number = 0; number < run->regions.count; number++)
        is_watched |= run->regions.items[number].memory == memory && run_may_write(run, number);
    struct granule *granules = is_watched ? make_granules(memory->size_bytes, shift) : NULL;
    FOR_EACH (region, &run->regions)
        if (granules && region->memory == memory)
            region->tool_data = granules + ((region->start - (uintptr_t)memory->before) >> shift);
}

void races_start_run(struct run *run)
{
    struct race_state *state = run->tool_data = run_allocate(sizeof *state);
    choose_granules(run, state);
    state->released_intervals = run_allocate(UINT32_MAX / 8);
    unsigned shift = state->granule_shifts[GLOBAL_CLOCK];
    FOR_EACH (memory, &run->snapshot->memories)
        watch_memory(run, memory, shift);
    FOR_EACH (region, &run->regions) {
        if (region->space == SPACE_GLOBAL && !region->memory && region->size_bytes)
            region->tool_data = make_granules(region->size_bytes, shift);
        if (region->tool_data || region->space == SPACE_LOCAL)
            region->unwatched_read_bytes = 0;
    }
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
    watcher->local_granules = make_granules(run->local_bytes, shift);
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

static void note_synchronization(const struct item *item, unsigned what)
{
    struct watcher *watcher = item->runner->tool_data;
    watcher->synchronization[item->index] |= what;
    watcher->is_group_synchronized |= watcher->synchronization[item->index] == IS_SYNCHRONIZED;
}

static void note_release(const struct item *item)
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

static bool may_be_synchronized(const struct item *item, const struct clock *clock, bool is_near,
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
    note_synchronization(running_item, HAS_FENCED);
}

static inline bool is_of_group(const struct clock *clock, union access access)
{
    return access.interval - clock->group_start <= clock->now - clock->group_start;
}

// Whether an earlier access is certain to be over. Local memory starts afresh with each group.
static inline bool is_ordered(const struct item *item, const struct clock *clock, bool is_local,
                              union access earlier)
{
    if (!is_of_group(clock, earlier))
        return is_local || !earlier.interval;
    if (earlier.interval < clock->phase_start || earlier.index == item->index)
        return true;
    if (earlier.interval == clock->now)
        return false;
    unsigned size = item->runner->run->sub_group_size;
    return earlier.index / size == item->index / size &&
           earlier.interval < clock->sub_group_starts[item->index / size];
}

static uint64_t find_group(const struct watcher *watcher, uint32_t interval)
{
    size_t low = 0;
    for (size_t high = watcher->group_starts.count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(watcher->group_starts.items[middle].interval <= interval ? &low : &high) = middle;
    }
    return watcher->group_starts.items[low].group;
}

struct subject {
    struct item *item;
    const struct site *site;
    const struct region *region;
    uint64_t offset;
    uint64_t size_bytes;
    const void *value;
};

static void ask_for_order(struct run *run)
{
    ((struct race_state *)run->tool_data)->needs_order = true;
    run->is_ending = true;
}

static void report(const struct subject *subject, union access earlier, bool was_write,
                   const struct finding_other *other)
{
    struct item *item = subject->item;
    const struct watcher *watcher = item->runner->tool_data;
    const struct region *region = subject->region;
    uint32_t place = findings_place(item, subject->site);
    // Two lines that race are one finding, whichever comes first.
    struct finding_kind mirrored = {"data-race", region->name, earlier.place, place};
    struct finding_kind kind = {"data-race", region->name, place, earlier.place};
    if (findings_is_repeat(item, findings_has(item, &mirrored) ? &mirrored : &kind))
        return;
    AUTO(buffer_free) struct buffer deed = {0};
    buffer_format(&deed, "%s ", findings_verb(subject->site->kind));
    findings_name_part(&deed, region, subject->offset, subject->size_bytes);
    buffer_append_text(&deed, ", which ");
    findings_name_item(&deed, item->runner->run, other->group, other->index);
    bool is_local = region->space == SPACE_LOCAL;
    const struct clock *unrelated = &watcher->clocks[is_local ? GLOBAL_CLOCK : LOCAL_CLOCK];
    const char *verb = findings_verb(!was_write          ? SITE_READ
                                     : earlier.is_atomic ? SITE_UPDATE
                                                         : SITE_WRITE);
    if (other->group != item->runner->group)
        buffer_format(&deed, " of another group %s", verb);
    else if (unrelated->phase_start == unrelated->group_start)
        buffer_format(&deed, " %s with no barrier between them", verb);
    else
        buffer_format(&deed, " %s with no barrier(CLK_%s_MEM_FENCE) between them", verb,
                      is_local ? "LOCAL" : "GLOBAL");
    findings_add(item, &kind, other, deed.data);
}

static __attribute__((noinline)) void meet(const struct subject *subject, union access earlier,
                                           bool was_write)
{
    const struct item *item = subject->item;
    struct runner *runner = item->runner;
    const struct watcher *watcher = runner->tool_data;
    const struct clock *clock = &watcher->clocks[subject->region->space != SPACE_LOCAL];
    bool is_near = is_of_group(clock, earlier);
    if (may_be_synchronized(item, clock, is_near, earlier))
        return;
    // Whichever of two equal writes comes last, the result is the same.
    if (was_write && subject->value && !earlier.is_atomic &&
        memcmp(run_region_start(item, subject->region) + subject->offset, subject->value,
               subject->size_bytes) == 0)
        return;
    if (!is_near && runner->run->thread_count > 1)
        ask_for_order(runner->run);
    else
        report(subject, earlier, was_write,
               &(struct finding_other){
                   is_near ? runner->group : find_group(watcher, earlier.interval), earlier.index});
}

static struct spilled *spilled_of(const struct item *item, const struct granule *granule,
                                  bool is_write)
{
    struct watcher *watcher = item->runner->tool_data;
    return (is_write ? watcher->covered_writes : watcher->second_reads) +
           (uintptr_t)granule / sizeof *granule % SPILLED_COUNT;
}

static __attribute__((noinline)) void meet_covered_write(const struct subject *subject,
                                                         const struct granule *granule)
{
    struct runner *runner = subject->item->runner;
    const struct spilled *covered = spilled_of(subject->item, granule, true);
    if (((const struct watcher *)runner->tool_data)->is_group_synchronized)
        return;
    if (runner->run->thread_count > 1)
        ask_for_order(runner->run);
    else if (covered->granule == granule)
        meet(subject, covered->access, true);
}

static __attribute__((noinline)) void meet_second_read(const struct subject *subject,
                                                       const struct clock *clock, bool is_local,
                                                       const struct granule *granule)
{
    const struct spilled *second = spilled_of(subject->item, granule, false);
    if (second->granule == granule && !is_ordered(subject->item, clock, is_local, second->access) &&
        !(subject->site->is_atomic && second->access.is_atomic))
        meet(subject, second->access, false);
}

static inline bool is_of_phase(const struct clock *clock, union access access)
{
    return access.interval - clock->phase_start <= clock->now - clock->phase_start;
}

// Of accesses that are not ordered the first is kept: work-items run one after another, so it is
// the one that a later work-item has yet to meet. But a plain one outranks an atomic one, even that
// of its own work-item.
static inline bool replaces(const struct clock *clock, union access own, union access earlier,
                            bool is_after)
{
    if (own.is_atomic == earlier.is_atomic)
        return is_after;
    return earlier.is_atomic || (is_after && !is_of_phase(clock, earlier));
}

static inline __attribute__((always_inline)) union access
add_read(const struct item *item, const struct clock *clock, const struct granule *granule,
         union access own, union access read, bool is_after)
{
    bool is_near = is_of_phase(clock, read);
    if (replaces(clock, own, read, is_after)) {
        own.is_shared = read.is_shared;
        own.is_crowded = read.is_crowded && is_near;
        return own;
    }
    if (is_near && !read.is_crowded && read.index != own.index) {
        *spilled_of(item, granule, false) = (struct spilled){granule, own};
        read.is_crowded = true;
    }
    read.is_shared |= !is_of_group(clock, read);
    return read;
}

// Whether anything had been written there.
static inline __attribute__((always_inline)) bool
check_granule(const struct subject *subject, const struct clock *clock, bool is_local,
              struct granule *granule, union access own)
{
    const struct item *item = subject->item;
    union access write = {.word = atomic_load_explicit(&granule->write, memory_order_relaxed)};
    union access read = {.word = atomic_load_explicit(&granule->read, memory_order_relaxed)};
    bool is_after_write = is_ordered(item, clock, is_local, write);
    bool is_after_read = is_ordered(item, clock, is_local, read);
    if (UNLIKELY(!is_after_write) && !(own.is_atomic && write.is_atomic))
        meet(subject, write, true);
    else if (UNLIKELY(write.is_shared) && !is_after_write && !is_of_group(clock, write))
        meet_covered_write(subject, granule);
    if (subject->site->kind == SITE_READ) {
        union access kept = add_read(item, clock, granule, own, read, is_after_read);
        if (kept.word != read.word)
            atomic_store_explicit(&granule->read, kept.word, memory_order_relaxed);
    } else {
        if (UNLIKELY(!is_after_read) && !(own.is_atomic && read.is_atomic))
            meet(subject, read, false);
        else if (UNLIKELY(read.is_shared) && !own.is_atomic && item->runner->run->thread_count > 1)
            ask_for_order(item->runner->run);
        else if (UNLIKELY(read.is_crowded) && is_of_phase(clock, read))
            meet_second_read(subject, clock, is_local, granule);
        if (replaces(clock, own, write, is_after_write)) {
            bool covers = !is_local && own.is_atomic && !write.is_atomic && write.interval;
            if (UNLIKELY(covers))
                *spilled_of(item, granule, true) = (struct spilled){granule, write};
            own.is_shared = covers || (own.is_atomic && write.is_shared);
            atomic_store_explicit(&granule->write, own.word, memory_order_relaxed);
        }
    }
    return is_local ? is_of_group(clock, write) : write.interval != 0;
}

static inline __attribute__((always_inline)) void check_space(const struct subject *subject,
                                                              bool is_local)
{
    const struct site *site = subject->site;
    const struct region *region = subject->region;
    const struct watcher *watcher = subject->item->runner->tool_data;
    const struct clock *clock = &watcher->clocks[is_local ? LOCAL_CLOCK : GLOBAL_CLOCK];
    uint32_t place = findings_place(subject->item, site);
    union access own = {{clock->now, place > UINT16_MAX ? 0 : place, subject->item->index,
                         site->is_atomic || site->is_guess}};
    struct granule *granules = region->tool_data;
    uint64_t last = (subject->offset + subject->size_bytes - 1) >> clock->granule_shift;
    bool is_written = !is_local && !(region->memory && region->memory->is_unwritten);
    for (uint64_t index = subject->offset >> clock->granule_shift; index <= last; index++)
        is_written |= check_granule(subject, clock, is_local, &granules[index], own);
    if (UNLIKELY(!is_written) && site->kind != SITE_WRITE && !site->is_exchange)
        definedness_report(subject->item, site, region, subject->offset, subject->size_bytes);
}

static __attribute__((noinline)) void check_fully(struct item *item, const struct site *site,
                                                  const struct region *region, uint64_t offset,
                                                  uint64_t size_bytes, const void *value)
{
    struct subject subject = {item, site, region, offset, size_bytes, value};
    if (UNLIKELY(site->is_atomic))
        note_synchronization(item, site->is_acquiring ? IS_SYNCHRONIZED : HAS_UPDATED);
    else
        ((struct watcher *)item->runner->tool_data)->has_unreleased_access = true;
    if (UNLIKELY(site->is_atomic) && site->kind != SITE_READ)
        note_release(item);
    if (region->space == SPACE_LOCAL)
        check_space(&subject, true);
    else
        check_space(&subject, false);
}

// Most reads of local memory are of what was written before the last barrier and has been read
// since by two work-items. They change nothing.
static bool is_repeated_read(const struct clock *clock, const struct granule *granule)
{
    union access write = {.word = atomic_load_explicit(&granule->write, memory_order_relaxed)};
    union access read = {.word = atomic_load_explicit(&granule->read, memory_order_relaxed)};
    return write.interval - clock->group_start < clock->phase_start - clock->group_start &&
           read.interval == clock->now && read.is_crowded && !read.is_atomic;
}

void races_check(struct item *item, const struct site *site, const struct region *region,
                 uint64_t offset, uint64_t size_bytes, const void *value)
{
    const struct clock *clock = &((struct watcher *)item->runner->tool_data)->clocks[LOCAL_CLOCK];
    uint64_t index = offset >> clock->granule_shift;
    if (region->space != SPACE_LOCAL || site->kind != SITE_READ || site->is_atomic ||
        (offset + size_bytes - 1) >> clock->granule_shift != index ||
        !is_repeated_read(clock, (struct granule *)region->tool_data + index))
        check_fully(item, site, region, offset, size_bytes, value);
}
