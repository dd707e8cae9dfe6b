// The snapshot of a dispatch, as the program enqueues it. The dispatch waits behind a gate of ours
// until its memory has been read and the recorder has seen that. So the driver has accepted every
// dispatch that the recorder sees, and the device has begun none.
#pragma once

#include "agent/call.h"

// Runs `enqueue`, which makes the real call.
void snapshots_around_dispatch(struct call *call, void (*enqueue)(struct call *call));

// For an accepted dispatch that has a `snapshot`. `serial` is 0 where its record was dropped.
void snapshots_follow_dispatch(struct call *call, uint64_t serial);

void snapshots_reset_after_fork(void);
