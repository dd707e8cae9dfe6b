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
