// What follows from the counts of a dispatch or a stretch of time: rates, shares of the peak, and a
// verdict on what limits a kernel.
#pragma once

#include "model/counters.h"

enum figure {
    FIGURE_DRAM_BANDWIDTH,
    FIGURE_DRAM_PERCENT,
    FIGURE_L1_PERCENT,
    FIGURE_IPC,
    FIGURE_ISSUE_PERCENT,
    FIGURE_FP64_PERCENT,
    FIGURE_ACTIVITY_PERCENT,
    FIGURE_OCCUPANCY_PERCENT,
    FIGURE_COUNT,
};

extern const struct figure_kind {
    const char *name;
    const char *unit;
    const char *meaning;
} figure_kinds[FIGURE_COUNT];

struct counts {
    const struct counted_device *device; // may be NULL, like `values`
    const double *values;                // for each counter
    double duration_ns;
};

// NaN where it, or a counter that it needs, was not sampled.
double counts_value(struct counts counts, size_t counter);
double counts_figure(struct counts counts, enum figure figure);

enum bound {
    BOUND_UNKNOWN,
    BOUND_BY_MEMORY,
    BOUND_BY_COMPUTE,
    BOUND_BY_LATENCY,
    BOUND_BY_SIZE,
};

struct verdict {
    enum bound bound;
    const char *name;   // memory-bound, compute-bound, latency-bound, too small; or NULL
    const char *advice; // may be NULL
    double spare_share; // of its time, that it could lose without doing less; from 0 to 1
    char evidence[160];
};

struct verdict counts_verdict(struct counts counts);

static inline struct counts dispatch_counts(const struct counted_dispatch *dispatch)
{
    return (struct counts){dispatch->device, dispatch->values,
                           (double)command_duration_ns(dispatch->command)};
}
