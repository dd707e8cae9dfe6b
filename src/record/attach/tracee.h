// Runs functions on a thread of another process, through ptrace. This is the x86-64 part of an
// injection.
//
// A function is made to return to a system call instruction, where the tracer catches it. A fault
// or a breakpoint would do as well, but the kernel resets the handler of a signal that is blocked.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

#define TRACEE_ARGUMENT_LIMIT 4

struct tracee {
    pid_t tid;
    uint64_t trap; // a system call instruction
    struct user_regs_struct saved;
    uint64_t saved_mask;
    size_t extended_bytes; // 0 until the thread has been made to run something
    char extended[16384];
    uint64_t own_stack;
    uint64_t free_stack;
    pid_t started_tid; // a thread that it has started, which is traced too
};

// Finds a system call instruction within the function at this address.
uint64_t tracee_find_trap(pid_t pid, uint64_t function);

// Stops the thread wherever it is. Leaves the cause of a failure in errno; EAGAIN is a thread that
// job control has stopped.
bool tracee_stop(struct tracee *tracee, pid_t tid, uint64_t trap);

// Lets it go on as if it had never been stopped.
void tracee_release(struct tracee *tracee);

// Where it was stopped, and the system call that it was blocked in, or -1.
uint64_t tracee_address(const struct tracee *tracee);
long tracee_blocked_call(const struct tracee *tracee, uint64_t *second_argument);

// A stopped thread needs this before it runs anything: its own stack may be a coroutine's tiny one.
bool tracee_add_stack(struct tracee *tracee);

// Copies data to the thread's stack, below what it uses. Gives its address, or 0.
uint64_t tracee_push(struct tracee *tracee, const void *data, size_t size);
bool tracee_read(pid_t tid, uint64_t address, void *data, size_t size);
bool tracee_write(pid_t tid, uint64_t address, const void *data, size_t size);

// False where the thread has gone, or the function has not returned in time.
bool tracee_call(struct tracee *tracee, uint64_t function,
                 const uint64_t arguments[TRACEE_ARGUMENT_LIMIT], int64_t timeout_ns,
                 uint64_t *result);

// Takes hold of a thread that a tracee started with the trap as its function, once it gets there.
// Releasing it returns from that function.
bool tracee_adopt(struct tracee *tracee, pid_t tid, uint64_t trap);
