#pragma once

#include "base/array.h"
#include "cpu/sampling.h"
#include "record/snapshots/options.h"

#include <stdbool.h>
#include <stdint.h>

#define NO_DURATION (-1)

struct counter_options {
    enum {
        COUNTERS_NONE,
        COUNTERS_BEST,
        COUNTERS_HARDWARE,
        COUNTERS_MODELLED,
        COUNTERS_ALL
    } choice;
    int64_t interval_ns;         // 0 for the default
    ARRAY(const char *) metrics; // each a name, or several between commas
    const char *target; // that modelled counters follow in place of the device; may be NULL
    bool counts_every_group;
    int64_t time_limit_ns;        // for one work-group of a replay; 0 for the default
    const char *no_replay_reason; // set where nothing can be modelled here
    const char *no_replay_remedy;
};

struct record_settings {
    char **command; // NULL when attaching
    int64_t pid;    // to attach to; with no command either, the whole system is sampled
    bool has_children;
    const char *output_path;
    const char *output_folder; // for a capture without a name; NULL for the current one
    bool may_replace;
    ARRAY(const char *) source_folders;
    bool is_quiet;
    bool shows_page;
    int64_t debugger_fd; // the line of record/trace/debugger_link.h; 0 for none

    // Where set, called once the capture can be read under its name.
    void (*on_start)(void *context, const char *capture_path);
    void *on_start_context;

    int64_t delay_ns;
    int64_t duration_ns;
    int64_t keep_last_ns; // 0 keeps all
    bool starts_paused;

    struct {
        bool is_off;
        bool skips_device_times;
        bool keeps_argument_values;
        bool hashes_transfers;
        bool keeps_stacks;
    } opencl;

    bool traces_opengl;

    struct sampling_options cpu;

    struct {
        bool is_off;
        int64_t interval_ns; // 0 for the default
    } power;

    struct counter_options counters;
    struct snapshot_options snapshots;
};
