// Modelled counters by kernel.
#pragma once

#include "inspection/replays.h"
#include "model/command_groups.h"

struct replayed_kernel {
    struct command_group group; // all its dispatches, replayed or not
    // The first that was replayed; else the first that was refused; NULL where none was chosen.
    const struct stored_replay *replay;
    int64_t replayed_count;
    const char *source;
    const char *doubt;  // of some replay, or NULL
    const char *output; // the worst agreement with the device, or NULL
    // Of one dispatch. Each launch shape weighs as much as it has dispatches.
    struct tally mean;
    tallied_lines lines;
    double memory_bytes;
    double time_ns; // on the device, of a dispatch that does this much; may be NaN
};

// By their time, the longest first. Empty where no modelled counters were asked for.
typedef ARRAY(struct replayed_kernel) replayed_kernels;

replayed_kernels replayed_kernels_find(struct model *model, const struct filter *filter,
                                       group_key *key);
void replayed_kernels_free(replayed_kernels *kernels);
