#pragma once

#include "base/error.h"

#include <sys/types.h>

// Starts a command, found on PATH, apart from our terminal: Ctrl-C does not reach it, it reads
// nothing, and its stdout is `output_fd`. `command` ends in NULL.
bool child_start(const char *const *command, int output_fd, pid_t *pid, struct error *error);

// The same, with `errors_fd` as its stderr.
bool child_start_with_errors(const char *const *command, int output_fd, int errors_fd, pid_t *pid,
                             struct error *error);

// Starts it, and waits for it to succeed.
bool child_run(const char *const *command, int output_fd, struct error *error);

// Runs this executable afresh, with one argument: after a bare fork, a lock that another thread
// held would stay locked. It gets `fds` as CHILD_FIRST_FD and on, and /dev/null as its streams.
#define CHILD_FIRST_FD 3
bool child_start_self(const char *argument, const int *fds, int fd_count, pid_t *pid,
                      struct error *error);
