// Watches one process through ptrace, for its threads, its signals and its crash. It changes
// nothing there, and the kernel lets go of the process when the tracer's thread ends, however it
// does.
#pragma once

#include "cpu/unwind/walk.h"
#include "debug/debugger.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>

// A thread that stands until tracer_release.
struct trap {
    pid_t tid;
    siginfo_t signal; // that is about to end the process; number 0 for an interruption
    struct registers registers;
};

struct tracer {
    pid_t pid;
    atomic_bool is_trapped;
    struct trap trap;
    struct trap caught; // the latest fault that went to a handler; all zeros for none

    struct debugger *debugger;
    pthread_t thread;
    int seize_errno;
    unsigned signal_counts[NSIG];
    sem_t seized, released;
};

// NULL, with a note among the events, where ptrace is refused.
struct tracer *tracer_start(struct debugger *debugger, pid_t pid);
void tracer_stop(struct tracer *tracer);

// Traps the thread soon, unless it blocks the signal that this is done with.
void tracer_interrupt(const struct tracer *tracer, pid_t tid);

void tracer_release(struct tracer *tracer);
