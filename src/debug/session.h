// The inside of the core. All its work is done by one thread, to which debugger.c hands what the
// faces ask: nothing here takes a lock but what says so, and the kernel workers, which end with the
// thread that started them, live as long as the session.
#pragma once

#include "debug/breakpoints.h"
#include "debug/events.h"
#include "debug/files.h"
#include "debug/holds.h"
#include "debug/host_stack.h"
#include "debug/opengl/opengl.h"
#include "debug/program.h"

#include <semaphore.h>

// Where the program is to stop next, besides breakpoints.
enum goal {
    GOAL_NONE,
    GOAL_CALL,
    GOAL_DISPATCH,
    GOAL_DRAW,
    GOAL_FRAME,
    GOAL_RETURN, // of the held call
    GOAL_KERNEL, // the first line of the held dispatch, or else of the next
};

// The memory that was last asked for, kept until the program goes on. All zeros is none.
struct read_memory {
    struct stop_request request;
    struct snapshot snapshot;
    bool is_unsettled;
};

static inline void read_memory_free(struct read_memory *memory)
{
    snapshot_free(&memory->snapshot);
    *memory = (struct read_memory){0};
}

// What a face asks, and waits for.
struct session_job {
    bool (*run)(struct debugger *debugger, void *context, struct error *error);
    void *context;
    struct error *error;
    atomic_bool succeeded; // atomic for ThreadSanitizer, which does not know sem_clockwait
};

struct debugger {
    struct debug_target target;
    struct arena target_texts;
    struct model *model; // of the capture, or of the program's calls so far; may be NULL
    struct program program;
    struct breakpoints breakpoints;
    struct holds holds;
    struct files files;
    struct replayer checker;
    struct replayer idle_stepper;
    struct intern_set stalled_kernels; // whose dispatch has once used up our patience
    struct signatures signatures;
    size_t next_snapshot; // of a capture

    enum goal goal;
    int64_t goal_tid;           // of GOAL_CALL and GOAL_RETURN; 0 for any thread
    enum stepper_motion motion; // still to be made in the held dispatch; STEPPER_STAY for none

    // The present stop.
    struct hold *held;      // NULL at a trap or at the exit
    struct tracer *trapped; // or NULL
    struct host_unwinder unwinder;
    struct frames kernel_frames, host_frames;
    struct read_memory last_read;
    struct opengl_session opengl;

    pthread_t thread;
    int wake_fd;
    bool must_end;
    pthread_mutex_t caller_lock; // lets one job in at a time
    struct session_job *_Atomic job;
    sem_t job_done;
    atomic_llong pause_since_ns; // 0 unless a pause was asked for

    // Other threads read these under the lock.
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct debug_status status;
    struct events events;
    struct stepper *interruptible;
};

// The mark that an OpenGL call must have to be the goal, or 0.
static inline unsigned session_goal_mark(const struct debugger *debugger)
{
    return debugger->goal == GOAL_DRAW    ? STOPS_AT_DRAWS
           : debugger->goal == GOAL_FRAME ? STOPS_AT_FRAMES
                                          : 0;
}

// Runs `run` on the session's thread, and waits for it.
bool session_call(struct debugger *debugger,
                  bool (*run)(struct debugger *debugger, void *context, struct error *error),
                  void *context, struct error *error);

// Any thread may call it.
void session_wake(struct debugger *debugger);

// Waits for the program, for `extra_fd` unless that is -1, or for the timeout, and takes in what
// came. It changes no state: that is left to control_advance.
void session_listen(struct debugger *debugger, int extra_fd, int timeout_ms);

// Makes a changed copy of `debugger->status` the present one.
void session_publish(struct debugger *debugger, const struct debug_status *status);

static inline bool session_is_capture(const struct debugger *debugger)
{
    return debugger->target.capture_path;
}

static inline bool session_is_stopped(const struct debugger *debugger)
{
    return debugger->status.state == DEBUG_AT_HOST || debugger->status.state == DEBUG_IN_KERNEL;
}
