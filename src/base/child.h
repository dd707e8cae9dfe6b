#pragma once

#include "base/error.h"

#include <sys/types.h>

// Starts a command, found on PATH, apart from our terminal: Ctrl-C does not reach it, it reads
// nothing, and what it prints goes to our stderr. `command` ends in NULL.
bool child_start(const char *const *command, pid_t *pid, struct error *error);
