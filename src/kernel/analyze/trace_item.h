// Follows one work-item through a kernel.
#pragma once

#include "kernel/analyze/trace_code.h"

struct trace_item {
    struct trace_code *code; // its values say which work-item this is
    int64_t assumed_trips;
    int64_t steps_left;
    uint32_t *block_runs;      // filled for each block
    struct map *guessed_lines; // gains the line of each branch that went by a guess

    // Told of each access outside the launch's own description. Gives its delay, as a chain.
    uint64_t (*touch)(struct trace_item *item, int access, int64_t address);

    uint64_t chain; // when it ended
};

// False if it ran out of steps.
bool trace_item_run(struct trace_item *item);
