// Loads the agent into a running process and has it say hello.
//
// One of the process's threads is borrowed for just long enough to start a new one. That thread
// holds no lock and is in the middle of nothing, so its dlopen is as safe as any that the program
// makes, and nobody stands still meanwhile. The work is done by a helper process that outlives us:
// a tracer that died half-way would leave a thread with our registers.
#pragma once

#include "base/error.h"
#include "protocol/protocol.h"

#include <sys/types.h>

// `paused_ns` is how long the borrowed thread stood still.
bool inject_agent(pid_t pid, const char *agent_path, const struct recorder_address *address,
                  int64_t *paused_ns, struct error *error);

// The whole of the helper, which is this executable with that one argument.
#define INJECT_HELPER_ARGUMENT "--attach-helper"
void __attribute__((noreturn)) inject_helper_main(void);
