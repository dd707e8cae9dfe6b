// The tool behind modelled counters.
//
// Each work-item writes a trace of events: an access to memory, or the start of a stretch of code.
// A wave's traces are then played back together, always going on with the lanes whose next event
// has the lowest number. Events are numbered as they stand in the source, callees first, and each
// loop ends in one block; so lanes that part wait for each other where a GPU's would, in divergent
// loops too.
#pragma once

#include "kernel/replay/tool.h"

extern const struct tool count_tool;

bool count_run(struct run *run, struct replay_result *result, struct error *error);
