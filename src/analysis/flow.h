// A routine's control flow: blocks, loops, and the cost of the ways through them.
#pragma once

#include "analysis/listing.h"

// Fills the routine's blocks from its instructions.
void flow_build(struct routine *routine);

int64_t flow_block_cycles(const struct routine *routine, const struct basic_block *block);

// Issue cycles of one wave, with the body of each loop counted `trips` times.
struct path_cycles {
    double all;     // every block runs, as when a wave's work-items go both ways at each branch
    double typical; // each branch is taken half of the time
    double none;    // the cheapest way from the entry to an end
    size_t loop_count;
};

struct path_cycles flow_path_cycles(const struct routine *routine, int64_t trips);
