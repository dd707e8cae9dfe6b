// Run control: what an action starts, and where that stops.
#pragma once

#include "debug/session.h"

bool control_act(struct debugger *debugger, enum debug_action action, struct error *error);
bool control_attach(struct debugger *debugger, struct error *error);

// Does the next piece of what is under way, and gives whether more can be done at once.
bool control_advance(struct debugger *debugger);

// Lets go of the program, or ends it.
void control_leave(struct debugger *debugger, bool kills);

// In stops.c. Each publishes a new state.
void stop_running(struct debugger *debugger);
// `breakpoint` may be NULL, and `details` is lines that each start with a newline.
void stop_at_call(struct debugger *debugger, const char *reason,
                  const struct breakpoint *breakpoint, const char *details);
void stop_in_kernel(struct debugger *debugger, const struct stepper_stop *stop,
                    const struct breakpoint *breakpoint);
void stop_at_trap(struct debugger *debugger, const struct tracer *tracer);
void stop_at_exit(struct debugger *debugger, const struct breakpoint *breakpoint,
                  const char *details);
// Where the session was, at a call or inside a kernel; with nothing held, it is the end.
void stop_for_failure(struct debugger *debugger, const struct error *failure);
void stop_for_good(struct debugger *debugger, int exit_status, const char *message);

// In kernel_control.c. These act on the held dispatch, and stop unless they give false.
bool kernel_run_to_breakpoint(struct debugger *debugger);
bool kernel_move(struct debugger *debugger, enum stepper_motion motion);
void kernel_step_in(struct debugger *debugger);

// Enters the held dispatch, for a question that needs its replay.
bool kernel_require(struct debugger *debugger, struct error *error);

// In capture_control.c. Holds the next snapshot of the capture; false after the last.
bool capture_hold_next(struct debugger *debugger);
bool capture_load_dispatch(struct debugger *debugger, struct hold *hold, struct error *error);
// Adds the dispatch's call, and then its stack.
void capture_read_call(struct debugger *debugger, const struct hold *hold, struct frames *frames);
