// What the scheduler shares with the rest of the engine; tools need only run.h.
#pragma once

#include "kernel/replay/run.h"

// Turns of its loops after which a work-item lets the others run, and the clock is read.
#define GROUP_FUEL (1 << 16)

// The status with which a run's process ends where it cannot map what it needs.
#define GROUP_OUT_OF_MEMORY 3

// For a new runner.
void group_make_rooms(struct runner *runner);
