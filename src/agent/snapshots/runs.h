// How often each kernel of a program has been dispatched. OpenCL has no way to read a program-scope
// variable, so this is all that tells a replay whether it knows their values.
#pragma once

#include "agent/snapshots/tracking.h"

void runs_follow_build(struct object *program);
void runs_follow_dispatch(const struct call *call, struct notes *kernel_notes);

// Fills in `program_identity` and `earlier_runs`, for a dispatch on this device.
void runs_describe(struct object *program, cl_device_id device, struct pool *pool,
                   struct snapshot *snapshot);

void runs_free(struct program_runs *runs);
void runs_reset_after_fork(void);
