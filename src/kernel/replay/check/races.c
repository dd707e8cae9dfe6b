#include "kernel/replay/check/races.h"

#include "kernel/replay/check/definedness.h"
#include "kernel/replay/check/unfilled.h"
#include "kernel/replay/check/watcher.h"
#include "kernel/replay/findings.h"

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
    if (watcher_may_be_synchronized(item, clock, is_near, earlier))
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

// Gives the write that was there.
static inline __attribute__((always_inline)) union access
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
        } else if (UNLIKELY(write.is_unset)) {
            granule->write &= ~(union access){.is_unset = true}.word;
        }
    }
    return write;
}

static inline struct shadow *shadow_of(const struct item *item)
{
    return &((struct race_state *)item->runner->run->tool_data)->shadow;
}

static inline __attribute__((always_inline)) struct granule *
granule_at(const struct item *item, const struct region *region, bool is_local, uint64_t index)
{
    struct watcher *watcher = item->runner->tool_data;
    return is_local ? (struct granule *)region->tool_data + index
                    : shadow_granule(shadow_of(item), item->runner->run, &watcher->supply,
                                     watcher_first_granule(region) + index);
}

static inline __attribute__((always_inline)) bool
has_value(const struct item *item, const struct region *region, bool is_local,
          const struct clock *clock, uint64_t index, union access write)
{
    if (is_local || write.interval)
        return !write.is_unset && (!is_local || is_of_group(clock, write));
    return !unfilled_holds(region, index << clock->granule_shift,
                           UINT64_C(1) << clock->granule_shift) ||
           shadow_was_written_before_fold(shadow_of(item), watcher_first_granule(region) + index);
}

static inline __attribute__((always_inline)) void check_space(const struct subject *subject,
                                                              bool is_local)
{
    const struct site *site = subject->site;
    const struct region *region = subject->region;
    const struct watcher *watcher = subject->item->runner->tool_data;
    const struct clock *clock = &watcher->clocks[is_local ? LOCAL_CLOCK : GLOBAL_CLOCK];
    uint32_t place = findings_place(subject->item, site);
    union access own = {{clock->now, place < ACCESS_PLACE_LIMIT ? place : 0, false,
                         subject->item->index, site->is_atomic || site->is_guess}};

    uint64_t last = (subject->offset + subject->size_bytes - 1) >> clock->granule_shift;
    bool is_written = site->kind == SITE_WRITE || site->is_exchange || site->is_copy;
    bool is_copied = false;
    for (uint64_t index = subject->offset >> clock->granule_shift; index <= last; index++) {
        struct granule *granule = granule_at(subject->item, region, is_local, index);
        union access write = check_granule(subject, clock, is_local, granule, own);
        is_written = is_written || has_value(subject->item, region, is_local, clock, index, write);
        is_copied |= write.is_unset;
    }
    if (UNLIKELY(!is_written))
        definedness_report(subject->item, site, region, subject->offset, subject->size_bytes,
                           is_copied && !is_local);
}

static __attribute__((noinline)) void check_fully(struct item *item, const struct site *site,
                                                  const struct region *region, uint64_t offset,
                                                  uint64_t size_bytes, const void *value)
{
    struct subject subject = {item, site, region, offset, size_bytes, value};
    if (UNLIKELY(site->is_atomic))
        watcher_note_synchronization(item, site->is_acquiring ? IS_SYNCHRONIZED : HAS_UPDATED);
    else
        ((struct watcher *)item->runner->tool_data)->has_unreleased_access = true;
    if (UNLIKELY(site->is_atomic) && site->kind != SITE_READ)
        watcher_note_release(item);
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
           read.interval == clock->now && read.is_crowded && !read.is_atomic && !write.is_unset;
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

bool races_find_unset(struct item *item, const struct region *region, uint64_t offset,
                      uint64_t size_bytes, uint8_t *unset)
{
    bool is_local = region->space == SPACE_LOCAL;
    const struct clock *clock = &((struct watcher *)item->runner->tool_data)->clocks[!is_local];
    bool is_any = false;
    for (uint64_t done = 0, end; done < size_bytes; done = end) {
        uint64_t index = (offset + done) >> clock->granule_shift;
        end = LESSER(((index + 1) << clock->granule_shift) - offset, size_bytes);
        union access write = {.word = granule_at(item, region, is_local, index)->write};
        if (has_value(item, region, is_local, clock, index, write))
            continue;
        if (!is_any)
            memset(unset, 0, size_bytes);
        memset(unset + done, UNDEFINED, end - done);
        is_any = true;
    }
    return is_any;
}

void races_note_unset(struct item *item, const struct region *region, uint64_t offset,
                      uint64_t size_bytes, const uint8_t *unset)
{
    bool is_local = region->space == SPACE_LOCAL;
    const struct clock *clock = &((struct watcher *)item->runner->tool_data)->clocks[!is_local];
    uint64_t step = UINT64_C(1) << clock->granule_shift;
    for (uint64_t done = 0; done + step <= size_bytes; done += step)
        if (!memchr(unset + done, 0, step))
            granule_at(item, region, is_local, (offset + done) >> clock->granule_shift)->write |=
                (union access){.is_unset = true}.word;
}
