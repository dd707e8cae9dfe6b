// What the search for races remembers: of each granule, and of each runner's time.
#pragma once

#include "kernel/replay/check/races.h"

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
    struct slot_supply supply;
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

// A watched region's `tool_data` is, in local memory, its first granule. In global memory it is
// this.
struct watched_view {
    uint64_t first_granule; // in the shadow
};

static inline uint64_t watcher_first_granule(const struct region *region)
{
    return ((const struct watched_view *)region->tool_data)->first_granule;
}

void watcher_note_synchronization(const struct item *item, unsigned what);

// For an atomic write, before it is carried out.
void watcher_note_release(const struct item *item);

bool watcher_may_be_synchronized(const struct item *item, const struct clock *clock, bool is_near,
                                 union access earlier);
