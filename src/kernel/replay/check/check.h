// The tool behind `hetscope check`.
#pragma once

#include "kernel/replay/check/shadow.h"
#include "kernel/replay/tool.h"

extern const struct tool check_tool;

// Correct programs read unwritten variables and throw the value away. So where a private or local
// one is read, or a part of a buffer, trials fill them all with junk, and the read counts only if
// the result changes.
enum check_stage {
    CHECK_FIRST,
    CHECK_WITH_ONES,  // -1, or NaN
    CHECK_WITH_LARGE, // a large positive number of any type
    CHECK_READS_MATTER,
    CHECK_READS_ARE_HARMLESS,
};

// Each stage once but for one of the last two, one of them again in turn, and some
// with more pins.
#define CHECK_RUN_LIMIT 10

// A check may take several runs, each in a fresh process. This is what one leaves for the next; the
// first finds all zeros.
struct check_plan {
    enum check_stage stage;
    // Groups on different threads met in memory. So that the findings never depend on timing, they
    // now run in turn.
    bool is_in_turn;
    bool needs_another_run; // it holds even where the run crashed
    uint64_t digest;        // of the first run's result
    int64_t first_run_seconds;
    unsigned pinning_runs;
    struct pins pins;
};

// Gives no result where it sets `needs_another_run`.
bool check_run(struct run *run, struct check_plan *plan, struct replay_result *result,
               struct error *error);
