// What a debugger asks of the agent. All of it needs LINK_TRACKS_OBJECTS, runs on a thread that is
// inside a hook, and ends within the time given.
#pragma once

#include "agent/call.h"
#include "snapshot/snapshot.h"

struct snapshot_job;

// The state before a dispatch that has not been enqueued yet, once the commands that it would wait
// for have finished. Where they may be waiting for a user event, it waits `held_patience_ns` at
// most. If that is not enough, it fails but leaves a job, which is then postponed.
bool snapshots_take_now(const struct call *call, bool may_lack_source, int64_t patience_ns,
                        int64_t held_patience_ns, struct snapshot_job **job, struct error *error);

// For a postponed job, whose dispatch has been enqueued behind its gate. Takes the job over, and
// calls `on_ready` on some thread once it has the state before, unless that never comes.
void snapshots_postpone(struct snapshot_job *job, const struct call *call,
                        void (*on_ready)(void *context), void *context);

// For snapshot_map. It stays the job's own, and is -1 if the program has closed it.
int snapshot_job_fd(const struct snapshot_job *job);

// Straight after the real enqueue: waits for the dispatch, and adds its result to the same file,
// which is then to be mapped again.
bool snapshots_add_result(struct snapshot_job *job, const struct call *call, int64_t patience_ns,
                          struct error *error);

// What the device still has to do for it is seen through in the background. Takes NULL too.
void snapshot_job_release(struct snapshot_job *job);

// A buffer, an image or an SVM allocation as it is now, whatever commands are pending and whether
// or not the host may read it: a snapshot with no source, whose one argument is this object.
bool snapshots_read_memory(const struct call *call, enum object_kind kind, uint64_t number,
                           int64_t patience_ns, struct snapshot_job **job, struct error *error);

// The object with this number, if the program has not released it; else NULL.
struct object *tracked_object(enum object_kind kind, uint64_t number);

// One of a kernel's arguments as the program last set it.
struct tracked_argument {
    bool is_set;
    enum snapshot_argument_kind kind;
    uint64_t size_bytes;          // of a value or of local memory
    enum object_kind object_kind; // OBJECT_MEMORY, OBJECT_SVM, OBJECT_SAMPLER or OBJECT_NONE
    uint64_t number;
    uint64_t handle; // or an SVM pointer
    void *value;
};

// Calls `take` for each of the kernel's parameters in turn. It must not call OpenCL.
void tracked_arguments_list(const struct call *call, struct object *kernel,
                            void (*take)(void *context, const struct tracked_argument *argument),
                            void *context);
