// One snapshot on its way. The device copies each memory straight into the parcel, by commands that
// wait for just what the dispatch waits for. Nothing here blocks in the driver: it only polls.
#pragma once

#include "agent/snapshots/parcel.h"
#include "agent/snapshots/survey.h"

enum progress {
    PROGRESS_PENDING,
    PROGRESS_DONE,
    PROGRESS_FAILED,
};

struct snapshot_job {
    struct survey survey;
    struct parcel parcel;
    bool holds_memory; // a reference to each origin
    bool owns_queue;
    bool has_room_for_result;

    // Each read waits for the one before. Any of these may be NULL.
    cl_event first_read;
    cl_event before_read; // the last of those before the dispatch
    cl_event last_read;
    cl_event gate; // a user event that keeps the dispatch from the device
    uint64_t opened_ticks;

    bool must_report; // the recorder is still to hear how it ended
    bool reads_result;
    struct snapshot_job *next;
};

// Lays the survey out in a new parcel, with room for the result if that is wanted.
bool job_pack(struct snapshot_job *job, uint64_t limit_bytes, bool has_room_for_result,
              struct error *error);

struct parcel_label *job_label(const struct snapshot_job *job);

bool job_read_before(struct snapshot_job *job, cl_uint wait_count, const cl_event *waits,
                     struct error *error);
bool job_read_result(struct snapshot_job *job, struct error *error);
void job_show_result(const struct snapshot_job *job);

// NULL is done.
enum progress job_await(const struct snapshot_job *job, cl_event event, int64_t patience_ns);

// Whether the reads have begun, and so wait for nothing of the program's.
bool job_await_start(const struct snapshot_job *job, int64_t patience_ns);

// Waits for `dispatch`, or where that is NULL for all that the queue holds.
enum progress job_await_dispatch(const struct snapshot_job *job, cl_event dispatch,
                                 int64_t patience_ns);

void job_open_gate(struct snapshot_job *job);

// No read may be pending.
void job_free(struct snapshot_job *job);
