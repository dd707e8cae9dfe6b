// The tool behind `hetscope check`.
#pragma once

#include "kernel/replay/tool.h"

extern const struct tool check_tool;

enum check_outcome {
    CHECK_DONE,
    CHECK_FAILED,
    // Groups on different threads met in memory. So that the findings never depend on timing, a
    // fresh run must take the groups in turn.
    CHECK_NEEDS_ORDER,
};

enum check_outcome check_run(struct run *run, bool is_in_turn, struct replay_result *result,
                             struct error *error);
