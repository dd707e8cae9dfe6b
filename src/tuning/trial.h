// One way of running a snapshot, and what came of it.
#pragma once

#include "replay/compare.h"
#include "tuning/tuning.h"

#define OUT_OF_BOUNDS_REMEDY "look for an access out of bounds; `hetscope check` finds those"

struct trial {
    bool is_changed;     // else it is the dispatch as it was recorded
    bool is_swept;       // nobody asked for this size, so the driver may refuse it
    const char *options; // to add
    uint64_t global_size[3];
    uint64_t local_size[3]; // zeros where the driver chooses
};

// It passes between processes, so it has no pointers.
struct outcome {
    enum {
        OUTCOME_NONE,
        OUTCOME_RAN,
        OUTCOME_REFUSED, // its launch
        OUTCOME_FAILED,
    } kind;
    int64_t run_count;
    int64_t quartiles_ns[5]; // the least, then by quarters up to the most
    int64_t build_ns;
    struct comparison comparison;
    char device[256];
    struct error error;
};

struct experiment {
    const struct snapshot *snapshot;
    const struct tuning_settings *settings;
    size_t edited_unit;
    const char *folder; // holds the headers
    ARRAY(struct trial) trials;
    struct outcome *outcomes; // one for each, in memory that a child shares
};

// The first trial is the recorded one. What cannot be taken over from the recording is noted.
bool experiment_plan(struct experiment *experiment, struct table *notes, struct error *error);

// Runs the trials in a child process, and in a new one after each that crashes or hangs.
bool experiment_run(struct experiment *experiment, struct error *error);
void experiment_free(struct experiment *experiment);

bool source_defines_kernel(const char *source, const char *kernel);
size_t snapshot_unit_of_kernel(const struct snapshot *snapshot);
