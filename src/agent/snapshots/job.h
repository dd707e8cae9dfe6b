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
    cl_event gate;   // a user event that keeps the dispatch from the device
    cl_event *waits; // the program's, then the gate
    uint64_t opened_ticks;

    bool must_report; // the recorder is still to hear how it ended
    bool reads_result;
    const struct queue *sole_queue; // where set, the result is void once the program has another
    // For the debugger: called once the state before has been read, with the gate still shut.
    void (*on_ready)(void *context);
    void *context;
    struct snapshot_job *next;
};

// Lays the survey out in a new parcel, with room for the result if that is wanted.
bool job_pack(struct snapshot_job *job, uint64_t limit_bytes, bool has_room_for_result,
              struct error *error);

struct parcel_label *job_label(const struct snapshot_job *job);

bool job_read_before(struct snapshot_job *job, cl_uint wait_count, const cl_event *waits,
                     struct error *error);
bool job_read_result(struct snapshot_job *job, struct error *error);
bool job_show_result(const struct snapshot_job *job); // false where it is void

// Before a dispatch is enqueued: makes its gate, and reads the state before it.
bool job_shut_gate(struct snapshot_job *job, const struct call *call, struct error *error);

// Runs `enqueue`, which makes the real call, with the gate added to the wait list.
void job_enqueue_behind_gate(const struct snapshot_job *job, struct call *call,
                             void (*enqueue)(struct call *call));

// Whether the result can be read while the program goes on: if nothing can come between.
bool job_can_read_result_later(const struct snapshot_job *job, const struct call *call);

// Straight after the real call, and only where that holds.
void job_read_result_later(struct snapshot_job *job, const struct call *call);

// NULL is done.
enum progress job_await(const struct snapshot_job *job, cl_event event, int64_t patience_ns);

// Whether the reads have begun, and so wait for nothing of the program's.
bool job_await_start(const struct snapshot_job *job, int64_t patience_ns);

// The same, for as long as some command of the program's finishes every `patience_ns`. A device
// that gets on with its work is not waiting for this thread.
bool job_await_turn(const struct snapshot_job *job, struct thread *thread, int64_t patience_ns);

// Of all queues, as they were last harvested.
uint64_t count_unfinished_commands(void);

// Waits for `dispatch`, or where that is NULL for all that the queue holds.
enum progress job_await_dispatch(const struct snapshot_job *job, cl_event dispatch,
                                 int64_t patience_ns);

void job_open_gate(struct snapshot_job *job);

// No read may be pending.
void job_free(struct snapshot_job *job);
