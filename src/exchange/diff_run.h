// One run, reduced to a figure for each kernel, transfer, call and function.
#pragma once

#include "base/intern.h"
#include "exchange/diff.h"

// The names of the rows of kind DIFF_TOTAL.
#define DIFF_WALL_TIME "wall time"
#define DIFF_KERNEL_TIME "kernel time"
#define DIFF_CPU_TIME "CPU time"

// NaN stands for what is not known.
struct diff_figure {
    double value_ns;   // of a typical command; of a call, function or total, in the whole run
    double spread_ns;  // how far that wanders within the run, as a standard deviation
    double total_ns;   // everything, warm-up included
    double warm_up_ns; // what was set apart
    double count;      // commands, calls or samples
};

struct diff_run {
    bool has_kind[DIFF_KIND_COUNT]; // false where the recording could not have seen any
    struct map by_item;
    ARRAY(struct diff_figure) figures;
};

// An item is a kind, as one byte, and then a name. Its number is its place in `items`.
bool diff_run_measure(struct diff_run *run, struct model *model, const struct filter *filter,
                      int64_t warm_up_count, struct intern_set *items, struct error *error);
void diff_run_free(struct diff_run *run);

// NULL where the run has none of it.
const struct diff_figure *diff_run_figure(const struct diff_run *run, size_t item);
