// Kernel code runs only in a child that can compute, and talk on the descriptors it has.
#pragma once

#include "base/error.h"

#include <sys/types.h>

// Like fork. The child dies with its parent, and can open nothing, run nothing and signal nobody.
// It may make threads, and children of its own.
pid_t sandbox_fork(void);

// Waits for it, and says how it ended unless that was with status 0.
bool sandbox_wait(pid_t child, struct error *error);
