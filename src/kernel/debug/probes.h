// The code that the debugger adds to a kernel. It keeps count of where each work-item is, in a few
// instructions, and calls the debugger only at the stops that are armed for that item.
#pragma once

#include "kernel/debug/outline.h"

// Each takes the number of a stop, a function or a loop. The engine inlines what is so named.
#define PROBE_STOP "inlined_probe_stop"
#define PROBE_ENTER "inlined_probe_enter"
#define PROBE_LOOP "inlined_probe_loop" // before the first pass
#define PROBE_PASS "inlined_probe_pass"
// Takes a variable's number and its pointer, and is gone before the kernel runs.
#define PROBE_VARIABLE "probe_variable"

// The machine's functions that kernels call.
#define PROBE_FIND_PROGRESS "probe_find_progress"
#define PROBE_VISIT "probe_visit"
#define PROBE_START_ITEM "probe_start_item"

// One call of a function.
struct activation {
    uint64_t caller_stop;
    uint64_t entry_steps; // the item's steps before it
};

// A work-item's progress. The probes' code has this layout written into it.
struct progress {
    uint64_t steps;                  // begun so far
    uint64_t stop;                   // of the latest
    const uint8_t *armed;            // a byte for each stop
    struct activation activations[]; // the latest of each function; the loops' passes follow
};

static inline uint64_t *progress_passes(const struct outline *outline, struct progress *progress)
{
    return (uint64_t *)&progress->activations[outline->functions.count];
}

static inline size_t progress_bytes(const struct outline *outline)
{
    return sizeof(struct progress) + outline->functions.count * sizeof(struct activation) +
           outline->outer_loops.count * sizeof(uint64_t);
}

// For a tool whose data is an outline: `instrument_source`, `instrument_sites` and
// `instrument_checked`.
void probes_add(struct build *build);
void probes_find_variables(struct build *build);
void probes_define(struct build *build);
void probes_free(struct build *build);
