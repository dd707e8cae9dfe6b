// Gives each moment of a run to the one thing that held it up, so the parts add up to the whole.
// docs/advice.md states the rules.
#pragma once

#include "model/spans.h"

// A moment goes to the first of these that applies.
enum path_part {
    PATH_PAUSED,
    PATH_NOT_KEPT, // in place of that, with --keep-last
    PATH_KERNEL,
    PATH_TRANSFER,
    PATH_OVERHEAD,
    PATH_BUILD,
    PATH_LOST,
    PATH_UNTIMED, // waiting for commands that have no times
    PATH_LAUNCH,
    PATH_CALLS,
    PATH_HOST,
    PATH_ABSENT, // of merged captures, whose path is the mean of their own
    PATH_PART_COUNT,
};

struct path_part_name {
    const char *name;
    const char *meaning;
};

extern const struct path_part_name path_part_names[PATH_PART_COUNT];

struct critical_path {
    int64_t wall_ns;
    int64_t part_ns[PATH_PART_COUNT];
    int64_t estimated_overhead_ns; // the share of PATH_OVERHEAD that is a cost per call, multiplied
};

// Uses the filter's range, processes and threads, not its name.
struct critical_path critical_path_find(struct model *model, const struct filter *filter);

// Merged: when hetscope's agent held a thread up.
span_list critical_path_stalls(struct model *model, const struct filter *filter);
