// Stops a thread for the debugger, whichever API it is calling. With LINK_DEBUGGED, a hook calls
// stop_before and stop_after around the real function.
#pragma once

#include "agent/thread.h"
#include "protocol/stop.h"

struct stop;

// Runs on the stopped thread, and its calls are not traced. It leaves a reason in the reply or not,
// and gives shared memory to send with it, or -1.
typedef int stop_server(struct stop *stop, const struct stop_request *request,
                        struct stop_reply *reply);

// One call. The hook sets the first group, and zeroes the rest.
struct stop {
    struct thread *thread;
    const char *api;
    const char *function;
    const char *parameters;
    const uint64_t *frame; // the thunk's; NULL once the call has returned
    // Writes the arguments as `parameters` lays them out, and gives their end.
    uint64_t *(*encode)(const struct stop *stop, uint64_t *words);
    stop_server *const *servers; // by request kind; any may be NULL
    uint64_t kernel_number;      // of a dispatch, as is the name
    const char *kernel;
    unsigned marks;      // enum stop_flag; they may differ before and after the call
    const char *message; // may be NULL
    uint64_t postponed;  // as in the report

    bool is_connected;
    int socket_fd;
};

void stop_before(struct stop *stop);

// The same, for a stop that the debugger has asked for already.
void stop_again(struct stop *stop);

// `is_failed` is what a breakpoint on errors stops for.
void stop_after(struct stop *stop, int64_t status, bool is_failed);

// Whether stop_before may stop anywhere, or wants to hear of dispatches. It costs little.
bool stop_is_armed(struct thread *thread);

// Whether the debugger has asked for any of these flags.
bool stop_is_wanted(struct thread *thread, unsigned flags);

// For a server: fills the reply's reason and remedy, and gives -1.
int stop_refuse(struct stop_reply *reply, const char *reason, const char *remedy);
