// Starts a program in two steps, so that measuring can be set up between its fork and its exec.
// It gets the descriptors, limits and signal handling that it would have had alone.
#pragma once

#include "base/error.h"

#include <signal.h>
#include <sys/types.h>

struct launch {
    char **command;
    pid_t pid;
    int channel; // we write to let it go; it answers with exec's errno, or closes
};

// The file that exec will run for this name, owned by the caller. On failure `exit_status` is what
// a shell would give.
bool launch_find_program(const char *name, char **path, int *exit_status, struct error *error);

// `additions` are NAME=VALUE. `signal_mask` is the one that the program starts with.
bool launch_fork(struct launch *launch, char **command, char *const *additions,
                 size_t addition_count, const sigset_t *signal_mask, struct error *error);

// Lets it exec. If that fails, the child has been reaped.
bool launch_release(struct launch *launch, struct error *error);

// Ends a child that was never released.
void launch_cancel(struct launch *launch);

// Blocks SIGCHLD and the signals that would end us, for the caller to wait for.
void launch_block_signals(sigset_t *blocked, sigset_t *original_mask);

// Sends the program a signal that we got, unless the terminal has sent it there too.
void launch_pass_on(pid_t pid, const siginfo_t *signal);

// Whether the program has ended. Never waits.
bool launch_reap(pid_t pid, int *wait_status);

// 128 and the signal's number, where one ended the program.
int launch_exit_status(int wait_status);
