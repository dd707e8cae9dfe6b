// The threads that stand at a call for us, and the requests that they serve (protocol/stop.h).
// In a capture, a hold stands for one snapshot and has no thread.
#pragma once

#include "debug/dispatch.h"
#include "debug/host_stack.h"
#include "protocol/stop.h"

// What is looked at next. Breakpoints fire in these, and each may be a stop of its own.
enum phase {
    PHASE_CALL,
    PHASE_CHECK,  // of a dispatch, before the device gets it
    PHASE_RESULT, // of a dispatch, once the device has run it
    PHASE_LINES,  // of a dispatch
    PHASE_RETURN,
    PHASE_DONE,
    PHASE_EXIT, // of the program; no hold is ever in it
};

// What is kept of the call that enqueued a dispatch which could not start then.
struct postponed {
    pid_t pid, tid;
    uint64_t number;
    struct frames frames;
};

struct hold {
    int socket_fd; // -1 in a capture, and once the thread has gone
    pid_t pid, own_pid, tid;
    bool awaits_report; // it is new, or inside the real call
    bool owes_reply;    // to a request that we gave up on
    bool is_released;   // it is yet to be freed
    enum phase phase;
    struct stop_report report;
    struct dispatch dispatch;
    struct frames enqueuer; // where its report is `postponed`
};

struct holds {
    ARRAY(struct hold *) all; // oldest first
    ARRAY(struct postponed) postponed;
    int page_fd;
    struct stop_page *page;
    bool is_leaving; // every thread is let go as it comes
};

bool holds_begin(struct holds *holds, struct error *error);
void holds_free(struct holds *holds);

// Takes the socket, which may be -1.
struct hold *holds_add(struct debugger *debugger, int socket_fd, pid_t pid, pid_t own_pid);

// Never waits.
void holds_take_reports(struct debugger *debugger);

// Frees those that were released. No other function here invalidates a pointer to a hold.
void holds_sweep(struct debugger *debugger);

void holds_release(struct debugger *debugger, struct hold *hold);
void holds_release_all(struct debugger *debugger);

// One whose thread can serve a request now: the held one if it can.
bool holds_find_server(struct debugger *debugger, struct hold **hold, struct error *error);

// Has the thread serve a request. The caller closes `memory_fd`, which is -1 where none came.
bool hold_ask(struct debugger *debugger, struct hold *hold, struct stop_request request,
              struct stop_reply *reply, int *memory_fd, struct error *error);

// Lets the real call be made; the thread stops again after it.
void hold_start_call(struct hold *hold);

// The same, and waits for that.
bool hold_finish_call(struct debugger *debugger, struct hold *hold, struct error *error);

// Its dispatch is to come again, with this number in its report.
void hold_postpone(struct debugger *debugger, struct hold *hold, uint64_t number);

// The stack of its call.
bool hold_unwind(struct debugger *debugger, const struct hold *hold, struct frames *frames,
                 struct error *error);

// As in `command_queue=Queue#1`.
void hold_append_arguments(const struct hold *hold, struct buffer *out);

static inline bool hold_is_dispatch(const struct hold *hold)
{
    return hold->report.kernel_number;
}

static inline bool hold_is_before_call(const struct hold *hold)
{
    return hold->report.moment == STOP_BEFORE_CALL && !hold->awaits_report;
}
