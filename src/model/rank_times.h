// What each capture of a merged model spent its time on.
#pragma once

#include "model/merge.h"

enum rank_kind {
    RANK_TOTAL,    // one of enum rank_total
    RANK_KERNEL,   // on the device
    RANK_TRANSFER, // likewise
    RANK_MARKER,
    RANK_FUNCTION, // samples in the function itself, outside MPI
    RANK_MPI,      // samples anywhere below an MPI function
    RANK_KIND_COUNT,
};

// The first items.
enum rank_total {
    TOTAL_KERNELS,
    TOTAL_TRANSFERS,
    TOTAL_CPU, // outside MPI
    TOTAL_MPI,
    TOTAL_COUNT,
};

struct rank_item {
    enum rank_kind kind;
    const char *name;
    enum rank_total measured_by; // a capture whose total is NULL did not measure this item
    int64_t sum_ns;
    struct map by_member; // nanoseconds, by index in the merge's members
};

struct rank_times {
    ARRAY(struct rank_item) items;
    struct intern_set names;
};

// Uses the filter's range and threads, not its name. Free it with rank_times_free.
struct rank_times rank_times_find(struct model *model, const struct filter *filter);
void rank_times_free(struct rank_times *times);

// NULL where that capture did not measure such things.
int64_t rank_time_ns(const struct rank_times *times, const struct rank_item *item, size_t member);
