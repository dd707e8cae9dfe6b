// Data races in global and local memory, and reads of what nothing has written there.
//
// Time passes in intervals: a new one starts with each group, and at each barrier that orders the
// memory in question. Each granule keeps its last write and the first read since, with their
// intervals and work-items; an access races with one of those unless its own group has ordered
// them.
#pragma once

#include "kernel/replay/check/shadow.h"
#include "kernel/replay/tool.h"

struct race_state {
    unsigned granule_shifts[2]; // of local and of global memory
    struct shadow shadow;
    uint64_t *first_granules;         // of each of the snapshot's memories that is watched
    atomic_uchar *released_intervals; // a bit for each: its group has made an atomic write since
    atomic_bool needs_order;
    atomic_bool is_out_of_intervals;
};

// Makes the run's `tool_data`, a race_state, and has the regions that can race watched. Its
// shadow is still to be started.
void races_start_run(struct run *run);
void races_rest(struct run *run);
void races_start_runner(struct runner *runner);
void races_start_group(struct runner *runner);
void races_pass_barrier(struct runner *runner, struct item *first, unsigned count,
                        bool is_sub_group);

// What a fence calls.
void races_note_fence(void);

// For an access that is in bounds and aligned, to a region with `tool_data`.
void races_check(struct item *item, const struct site *site, const struct region *region,
                 uint64_t offset, uint64_t size_bytes, const void *value);

// For a copy that races_check has just seen. `unset` has a byte for each of its bytes. The first
// sets those that have no value in the source, and tells whether there are any.
bool races_find_unset(struct item *item, const struct region *region, uint64_t offset,
                      uint64_t size_bytes, uint8_t *unset);
void races_note_unset(struct item *item, const struct region *region, uint64_t offset,
                      uint64_t size_bytes, const uint8_t *unset);
