// What a snapshot needs to know and no query tells: kernels' arguments, SVM allocations, which
// memory has been written, and whether user events are pending. Kept with LINK_TRACKS_OBJECTS.
#pragma once

#include "agent/snapshots/on_demand.h"
#include "snapshot/pool.h"
#include "snapshot/snapshot.h"

// Of `object.tracking`.
enum {
    TRACKED_NOTES = 1 << 0,     // `notes` are its own, and not those of an earlier object
    TRACKED_BIRTH = 1 << 1,     // so `references` is exact
    TRACKED_UNWRITTEN = 1 << 2, // in its notes' holes; of memory that is part of no other
    TRACKED_PENDING = 1 << 3,   // of a user event
};

struct noted_argument {
    struct tracked_argument is;
    struct object *written; // the memory that a dispatch may write through it
};

// Of a kernel, a program or memory. OpenCL has the program keep its threads from changing a
// kernel's at once.
struct notes {
    unsigned untracked_links;
    size_t argument_count;
    struct noted_argument *arguments;
    size_t pointer_count; // that the kernel may find in memory
    uint64_t *pointers;
    struct kernel_entry *entry;
    struct noted_build *builds;       // newest first
    struct kernel_runs *_Atomic runs; // of a kernel
    _Atomic uint64_t latest_queue;
    struct program_runs *program_runs;
    struct holes holes; // that transfers have left
};

// NULL when memory has run out, or for no object.
struct notes *tracking_notes(struct object *object);

// After each call.
void tracking_follow(const struct call *call);
void tracking_follow_argument(const struct call *call, struct object *kernel);

struct allocation {
    struct object *object; // NULL for none
    uint64_t address;
    uint64_t size_bytes;
    uint64_t flags;
    cl_context context;
};

// The SVM allocation that this points into, or just past.
struct allocation tracking_find_allocation(uint64_t pointer);

// The buffer or image that this one is a view of, or itself; and how far into that it starts.
cl_mem tracking_root(const cl_icd_dispatch *driver, cl_mem memory, uint64_t *offset_bytes);

// Whether a command that is enqueued now may have to wait for something that the program does
// later.
bool tracking_has_pending_event(void);

// Whether every command that can come before one that is enqueued now has been seen.
bool tracking_knows_history(void);

// The same for one thing of this process, and for nothing else in any process.
uint64_t tracking_identity(const struct object *object, uint64_t start, uint64_t end);

// Fills in what is known of the writes to a memory that starts so far into `root`.
void tracking_describe_writes(struct object *root, uint64_t start, struct snapshot_memory *memory);

static inline bool tracking_is_released(const struct object *object)
{
    return !object || (object->tracking & TRACKED_BIRTH && !object->references);
}

void tracking_reset_after_fork(void);
