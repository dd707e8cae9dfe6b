// Takes a snapshot to the recorder. Where the device cannot get to it yet, as behind a user event
// that the program sets later, the program goes on and a thread of ours sees it through.
#pragma once

#include "agent/snapshots/job.h"

// Once the reads before the dispatch have ended: hands over what they read, and opens the gate.
void delivery_send_before(struct snapshot_job *job);

void delivery_send_refusal(const struct parcel_label *label);

// Takes the job over, and ends it as soon as it can.
void delivery_finish(struct snapshot_job *job);

// Of the jobs that are waiting for the device.
size_t delivery_waiting_count(void);

// For another job, where each may have `limit_bytes` of memory.
bool delivery_has_room(uint64_t limit_bytes, struct error *error);

void delivery_reset_after_fork(void);
