// The holes of buffers: what nothing had written before the dispatch, and what it leaves of those.
#pragma once

#include "kernel/replay/run.h"

// Whether these bytes, as far as they lie in the region, were all in one hole.
static inline bool unfilled_holds(const struct region *region, uint64_t offset, uint64_t size_bytes)
{
    if (!region->memory || LIKELY(!region->memory->holes.all[0].end))
        return false;
    uint64_t start = region_offset_in_memory(region);
    return holes_find(&region->memory->holes, start + offset,
                      start + LESSER(offset + size_bytes, region->size_bytes));
}

// Before a trial.
void unfilled_put_junk(const struct run *run, uint8_t junk);

// After a run whose output is to be compared with another's: clears what is still unwritten, and
// what is only padding.
void unfilled_clear(const struct run *run);

// After a run: the holes that are left in each of the snapshot's memories.
void unfilled_list(const struct run *run, struct holes *left);
