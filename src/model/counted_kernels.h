// Counts by kernel.
#pragma once

#include "model/counter_figures.h"

// The dispatches of one kernel on one device.
struct counted_kernel {
    const struct counted_dispatch *first;
    int64_t dispatch_count;
    int64_t counted_count; // that make up its counts
    int64_t total_ns;
    enum count_doubt doubt; // the worst of those that make up its counts
    struct counts mean;     // of one dispatch
};

struct counted_kernels {
    ARRAY(struct counted_kernel) all; // by their time, the longest first
    struct arena arena;
};

struct counted_kernels counted_kernels_make(struct model *model, const struct filter *filter);
void counted_kernels_free(struct counted_kernels *kernels);
