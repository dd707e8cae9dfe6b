// Modelled counters for a capture that has snapshots. A capture is never changed, so they go into a
// copy, in place of any that it had.
#pragma once

#include "inspection/counting.h"

// Finishes the writer.
bool recount_into_copy(struct counting *counting, const struct waiting_dispatches *dispatches,
                       struct capture_writer *writer, struct error *error);
