// A seccomp filter may kill a process for a system call that we would have it make.
#pragma once

#include "base/error.h"

#include <sys/types.h>

// `tid` is a thread that we have stopped. False where its filters would kill it, or cannot be read.
bool sandbox_allows_agent(pid_t pid, pid_t tid, struct error *error);
