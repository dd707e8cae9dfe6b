// The program under the debugger. It runs under a recorder, which is our child: that launches or
// attaches, keeps the capture that the views read, and hands us the threads that stop.
#pragma once

#include "base/intern.h"
#include "debug/tracer.h"
#include "model/model.h"

struct program {
    pid_t recorder_pid;
    pid_t pid;
    int link_fd;            // -1 before the start, and once the recording has ended
    int output_fds[2];      // stdout and stderr; -1 where they are not captured
    bool is_started;        // and has not been left yet
    bool is_past_exit;      // its breakpoints have been tried
    int64_t interrupted_ns; // the pause for which a thread was interrupted
    bool has_failed;
    struct error failure;
    bool awaits_flush;
    uint64_t flushed_stop; // the stop for which the model is up to date; 0 for none
    ARRAY(struct tracer *) tracers;

    // What events have told of.
    int64_t surveyed_ns;
    struct intern_set told; // libraries and builds
    uint64_t build_count;
};

#define NO_PROGRAM ((struct program){.link_fd = -1, .output_fds = {-1, -1}})

// Whether the target exists and is ours to look at.
bool program_check(const struct debugger *debugger, struct error *error);

bool program_start(struct debugger *debugger, struct error *error);

// Neither waits.
void program_take_news(struct debugger *debugger);
void program_take_output(struct debugger *debugger);

// Has a tracer watch the process, unless one does.
void program_trace(struct debugger *debugger, pid_t pid);

// The first whose thread stands at a crash or an interruption, or NULL.
struct tracer *program_trapped(const struct debugger *debugger);

// With all the calls that have returned so far. Fails before the program has started.
bool program_model(struct debugger *debugger, struct model **model, struct error *error);

// Adds events for new libraries and builds.
void program_survey(struct debugger *debugger);

static inline bool program_has_ended(const struct program *program)
{
    return program->is_started && program->link_fd < 0;
}

// Ends the recording, and the program too if asked. The model stays.
void program_leave(struct debugger *debugger, bool kills);
