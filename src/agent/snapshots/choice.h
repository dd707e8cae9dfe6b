// Which dispatches get a snapshot.
#pragma once

#include "agent/call.h"
#include "protocol/parcels.h"

struct choice {
    struct kernel_tally *tally; // NULL where the dispatch is not counted
    struct seen_shape *shape;
    int64_t dispatch;
    bool is_taken;
};

// Counts the dispatch.
struct choice choice_make(const struct call *call);

// The driver has refused it.
void choice_undo(const struct choice *choice);

void choice_reset_after_fork(void);
