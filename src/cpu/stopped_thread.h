// A thread that ptrace has stopped.
#pragma once

#include "cpu/unwind/walk.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/user.h>

// The kernel's own code for a call that starts again unless a signal's handler runs.
#define RESTART_UNLESS_HANDLED 514

static inline struct registers stopped_thread_registers(const struct user_regs_struct *state)
{
    return (struct registers){{state->rax, state->rdx, state->rcx, state->rbx, state->rsi,
                               state->rdi, state->rbp, state->rsp, state->r8, state->r9, state->r10,
                               state->r11, state->r12, state->r13, state->r14, state->r15,
                               state->rip},
                              (1u << REGISTER_COUNT) - 1};
}

// Some calls, such as epoll_wait, fail when they are merely stopped.
static inline void stopped_thread_restart_call(int tid, struct user_regs_struct *state)
{
    if ((int64_t)state->orig_rax >= 0 && (int64_t)state->rax == -EINTR) {
        state->rax = (uint64_t)-RESTART_UNLESS_HANDLED;
        ptrace(PTRACE_SETREGS, tid, NULL, state);
    }
}
