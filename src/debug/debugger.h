// The debugger's core: one session over a program, or over a capture that holds snapshots. The
// console, DAP and the page are faces on this header and on debug/view.h.
//
// The program runs on while these return, and any thread may call them. A face acts, waits for the
// status to change, and then asks for views.
#pragma once

#include "base/cleanup.h"
#include "base/error.h"

#include <stdint.h>

struct debugger;

// One of the first three.
struct debug_target {
    char *const *command; // ends in NULL
    int64_t pid;
    const char *capture_path;

    const char *folder;       // for the command to run in; NULL for ours
    char *const *environment; // NAME=VALUE, added to ours; ends in NULL, or is NULL
    bool captures_output;     // its output becomes events; else it shares our stdout and stderr
    bool shares_input;        // else it reads nothing
    char *const *sources;     // of binaries, each PROGRAM=FILE [OPTION]...; likewise
    bool traces_opengl;
    bool guards_files;   // a file that a breakpoint names is not shown until a program uses it
    bool keeps_stacks;   // of all calls in the history; else only of those that make objects
    bool skips_signals;  // leaves ptrace to another tool
    int64_t patience_ns; // with the device, for a buffer or a dispatch; 0 for the default
};

// The target is copied. A command is checked now and started by DEBUG_RUN; a process is attached to
// now, and stops at its next call.
bool debugger_open(const struct debug_target *target, struct debugger **out, struct error *error);

// Ends a program that the session started, unless it was detached from. Any other runs on.
void debugger_close(struct debugger *debugger);
DEFINE_CLEANUP(struct debugger, debugger_close)

enum debug_state {
    DEBUG_READY,     // not started yet
    DEBUG_RUNNING,   // the program or a replay
    DEBUG_AT_HOST,   // at a call, a crash or the exit
    DEBUG_IN_KERNEL, // in the replay of a dispatch
    DEBUG_ENDED,     // it has exited, or was detached from
};

struct debug_status {
    uint64_t version;     // rises with each change of this, of the breakpoints or of the watches
    uint64_t stop_count;  // the end counts as one
    uint64_t entry_count; // of the dispatches that it has stopped inside
    uint64_t event_count; // rows of the view `events` so far
    enum debug_state state;
    // Of a stop: breakpoint, watchpoint, step, pause, fault, crash or exit; or failure, where
    // the action could not be done and the message says why. Else "".
    const char *reason;
    int64_t breakpoint; // 0 for none
    int64_t pid, tid;   // of the held thread; 0 for none
    bool is_pausing;    // it will stop at its next call
    char message[4096]; // lines for the user: where it stopped and why, or how it ended
    int exit_status;    // as a shell reports it; -1 where it is not known

    char kernel[256]; // at a dispatch, or inside it
    // Inside it.
    int64_t dimensions;
    int64_t global_offset[3], global_size[3];
    int64_t item[3], local_id[3], group[3];
    int64_t agreement;     // an enum replay_agreement
    char comparison[1024]; // says that values come from a replay, and whether the device agrees
};

// These two never wait for the session's work.
struct debug_status debugger_status(struct debugger *debugger);
// Until `version` or `event_count` differs from those of `seen`, or for the timeout.
struct debug_status debugger_await(struct debugger *debugger, const struct debug_status *seen,
                                   int64_t timeout_ms);

enum debug_action {
    DEBUG_RUN, // from the start, again if need be
    DEBUG_CONTINUE,
    DEBUG_STEP,   // at a dispatch, into its kernel; at another call, as DEBUG_NEXT_CALL
    DEBUG_NEXT,   // outside a kernel, as DEBUG_NEXT_CALL
    DEBUG_FINISH, // outside a kernel, until the call has returned
    DEBUG_NEXT_CALL,
    DEBUG_NEXT_DISPATCH,
    DEBUG_NEXT_DRAW,
    DEBUG_NEXT_FRAME, // before the swap that ends it
    DEBUG_REVERSE_CONTINUE,
    DEBUG_REVERSE_STEP,
    DEBUG_REVERSE_NEXT,
    DEBUG_REVERSE_FINISH,
    DEBUG_PAUSE,
    DEBUG_DETACH,
    DEBUG_KILL,
    DEBUG_ACTION_COUNT,
};

// As the console spells them: "next-call". DEBUG_ACTION_COUNT for a name that is none.
enum debug_action debug_action_named(const char *name);

// Starts the action, or says why it makes no sense now. All but DEBUG_PAUSE leave DEBUG_RUNNING or
// a later state.
bool debugger_act(struct debugger *debugger, enum debug_action action, struct error *error);

// Takes what follows `break` in the console:
//   clFinish, clEnqueue*    before these calls       error, deprecated, leak, check, nan
//   KERNEL, kernel KERNEL   before its dispatches    KERNEL:LINE, FILE:LINE, LINE [if EXPR]
// The view `breakpoints` tells where it was placed, or what it waits for.
bool debugger_break(struct debugger *debugger, const char *text, int64_t *id, struct error *error);

// The same, and its first stop deletes it.
bool debugger_break_once(struct debugger *debugger, const char *text, int64_t *id,
                         struct error *error);

// Stops where the expression changes for the selected work-item. It lasts for this dispatch.
bool debugger_watch(struct debugger *debugger, int64_t frame, const char *expression, int64_t *id,
                    struct error *error);

// An expression that the view `displays` shows at every stop. Ids are shared with breakpoints.
bool debugger_display(struct debugger *debugger, const char *expression, int64_t *id,
                      struct error *error);

bool debugger_delete(struct debugger *debugger, int64_t id, struct error *error);
bool debugger_enable(struct debugger *debugger, int64_t id, bool is_enabled, struct error *error);
// Lets its next `count` hits pass.
bool debugger_ignore(struct debugger *debugger, int64_t id, int64_t count, struct error *error);

// "" takes it away.
bool debugger_set_condition(struct debugger *debugger, int64_t id, const char *expression,
                            struct error *error);

// These make a new stop inside a kernel before they return. At a dispatch, they enter it first.
bool debugger_select_item(struct debugger *debugger, const int64_t item[3], struct error *error);

// Goes to the step that wrote something. `subject` is an element, as in `c[17]`; `nan`, or `nan c`,
// for the first NaN; or bytes of a memory object, as in `Buffer#3+68`.
bool debugger_find_writer(struct debugger *debugger, int64_t frame, const char *subject,
                          struct error *error);

// Of a capture: enters the dispatch with this number in the view `dispatches`.
bool debugger_select_dispatch(struct debugger *debugger, int64_t number, struct error *error);
