// Checks dispatches for faults: each as a program enqueues it, or those that a capture keeps.
#pragma once

#include "inspection/dispatches.h"
#include "inspection/faults.h"
#include "record/settings.h"

// Of the kernels with one name.
struct checked_kernel {
    const char *name;
    int64_t dispatch_count;
    int64_t checked_count;
    int64_t failed_count; // were chosen, but could not be checked
    const char *reason;   // of the first that failed, or NULL
    const char *remedy;
    bool is_left_out; // by --kernel
};

// Set the stream and the inspector's time limit; the rest start as zeros.
struct checking {
    FILE *stream; // on which each new fault is told at once; may be NULL

    struct inspector inspector;
    struct fault_list faults;
    bool has_ended_program; // for an endless loop
    ARRAY(struct checked_kernel) kernels;
    struct intern_set names; // numbered as `kernels`
    struct arena arena;
    const struct recording *recording;
    struct buffer under_way; // the dispatch being checked, for the progress line
    int stop_signal_count;   // when that began
};

// Makes a recording hold each chosen dispatch back from the device until it is checked.
void checking_prepare(struct checking *checking, struct record_settings *settings);

bool checking_run_on_capture(struct checking *checking, struct model *model, struct error *error);

// Says how many of how many were checked, and why others were not. False where a fault was found,
// or where a kernel had none of its dispatches checked.
bool checking_summarize(const struct checking *checking, bool may_check_more, struct buffer *out);

void checking_free(struct checking *checking);
