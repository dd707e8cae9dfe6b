// What a capture holds of replays: each dispatch's counts by line, and the faults that were found.
#pragma once

#include "inspection/faults.h"
#include "inspection/metrics.h"
#include "model/sources.h"

struct kernel_file {
    const char *name;
    struct source_text text;
    size_t index; // from 1, in the order that files were first met
};

struct tallied_line {
    const struct kernel_file *file; // NULL where the compiler did not say
    int64_t line;                   // 0 likewise
    struct tally tally;
};

// By file and line.
typedef ARRAY(struct tallied_line) tallied_lines;

// capture/replay_tables.h explains the members. Text that is absent is NULL.
struct stored_replay {
    const struct device_command *command; // may be NULL
    const char *kernel;
    int64_t dispatch;
    bool is_check;
    int64_t id;
    const char *refusal; // the reason and the remedy, where it was not replayed
    const char *target;
    int64_t wave_size;
    int64_t sector_bytes;
    int64_t bank_count;
    int64_t groups;
    int64_t replayed_groups;
    const char *assumed_size;
    int64_t memory_bytes;
    const char *output;
    const char *comparison;
    int64_t compile_ns;
    int64_t run_ns;
    const char *doubt; // why it is refused or estimated, or how its output differs
    int64_t fault_count;
    struct tally tally;
    tallied_lines lines;
};

// Where a fault is, for views of the source.
struct faulty_line {
    const struct stored_replay *replay;
    const struct kernel_file *file;
    int64_t line;
};

struct stored_replays {
    ARRAY(struct stored_replay) all;            // in the order of their commands
    ARRAY(const struct stored_replay *) counts; // those for counters that have a command
    struct fault_list faults;
    ARRAY(struct faulty_line) faulty_lines; // both sides of each of the faults
    ARRAY(struct kernel_file *) files;
    struct arena arena;
};

const struct stored_replays *model_replays(struct model *model) NEVER_NULL;

// modelled, estimated or unavailable.
const char *stored_replay_source(const struct stored_replay *replay);
bool stored_replay_differs(const struct stored_replay *replay);

// By its command, or else by its kernel's name.
bool stored_replay_matches(const struct stored_replay *replay, const struct filter *filter);

// The line with this place, which is added if it is new. `places` indexes the lines until they are
// finished, which sorts them and derives their ratios.
struct tallied_line *tallied_lines_find(tallied_lines *lines, struct map *places,
                                        const struct kernel_file *file, int64_t line) NEVER_NULL;
void tallied_lines_finish(tallied_lines *lines, bool has_banks);

// What the reader must know of the modelled counters of the kernels that the filter names.
void replays_add_notes(struct model *model, const struct filter *filter, struct table *table);
