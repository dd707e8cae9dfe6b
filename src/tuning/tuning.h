// Runs saved dispatches on the real device, as they were recorded and with changes.
#pragma once

#include "analysis/job.h"
#include "model/model.h"
#include "table/table.h"

#define TUNING_DEFAULT_TIME_LIMIT_NS (60 * INT64_C(1000000000))

struct tuning_settings {
    // Which snapshots; with none of these, one of each kernel.
    const char *kernel;
    int64_t dispatch;
    int64_t command_id;
    const char *device; // a part of its name; NULL for the one that was recorded

    // What changes. Each combination of an option set and a group size is one trial.
    const char *source_name; // NULL unless the source is another
    const char *source;
    const char *source_folder; // where its headers are looked for first; may be NULL
    word_list option_sets;
    word_list defines;
    word_list left_out; // patterns for recorded options
    word_list local_sizes;
    const char *global_size;
    bool sweeps;

    int64_t run_count;     // 0 for as many as fit a moment
    int64_t time_limit_ns; // for each trial
};

extern const struct column tuning_columns[];
extern const size_t tuning_column_count;

// A row for each trial. `fault_count` is of those, other than in a sweep, that failed or gave
// another output.
bool tuning_run(struct model *model, const struct tuning_settings *settings, struct table *table,
                int64_t *fault_count, struct error *error);

// The source that a change of source replaces: that of the unit which defines the kernel.
bool tuning_recorded_source(struct model *model, const struct tuning_settings *settings,
                            struct buffer *source, struct error *error);
