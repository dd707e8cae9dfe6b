#include "base/memory.h"
#include "base/process.h"
#include "cpu/stopped_thread.h"
#include "debug/session.h"

#include <sys/wait.h>

// Ignored unless the program handles it, so one that outlives us does no harm.
#define INTERRUPT_SIGNAL SIGURG

// A profiler's timer must not crowd out the other events.
#define TOLD_SIGNAL_LIMIT 100

static bool seize_threads(struct tracer *tracer)
{
    const intptr_t options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC;
    if (ptrace(PTRACE_SEIZE, tracer->pid, NULL, (void *)options) != 0)
        return false;
    for (bool has_new = true; has_new;) {
        has_new = false;
        AUTO(array_free) struct pid_list tids = process_threads(tracer->pid);
        FOR_EACH (tid, &tids)
            has_new |= ptrace(PTRACE_SEIZE, *tid, NULL, (void *)options) == 0;
    }
    return true;
}

static bool is_in_mask(pid_t tid, const char *name, int number)
{
    char mask[32];
    return process_status_field(tid, name, mask, sizeof mask) &&
           strtoull(mask, NULL, 16) >> (number - 1) & 1;
}

static bool is_fault(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
           number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

static void await_release(struct tracer *tracer)
{
    tracer->is_trapped = true;
    session_wake(tracer->debugger);
    while (sem_wait(&tracer->released) != 0)
        continue;
}

// Gives the signal to deliver.
static int take_signal(struct tracer *tracer, pid_t tid, int number)
{
    siginfo_t signal;
    struct user_regs_struct state;
    if (ptrace(PTRACE_GETSIGINFO, tid, NULL, &signal) || ptrace(PTRACE_GETREGS, tid, NULL, &state))
        return number;
    stopped_thread_restart_call(tid, &state);
    bool is_ours =
        number == INTERRUPT_SIGNAL && signal.si_code == SI_TKILL && signal.si_pid == getpid();
    if (!is_ours && number < NSIG && tracer->signal_counts[number]++ < TOLD_SIGNAL_LIMIT)
        events_add(tracer->debugger, "signal", tracer->pid, tid, "SIG%s, %s%s",
                   sigabbrev_np(number) ?: "RT", sigdescr_np(number) ?: "real-time signal",
                   tracer->signal_counts[number] == TOLD_SIGNAL_LIMIT
                       ? "; later ones are not listed"
                       : "");
    struct trap trap = {tid, is_ours ? (siginfo_t){0} : signal, stopped_thread_registers(&state)};
    // A program may handle a fault and go on, as garbage collectors and PoCL do.
    if (is_fault(number) && is_in_mask(tid, "SigCgt", number)) {
        tracer->caught = trap;
    } else if (is_ours || (is_fault(number) && !is_in_mask(tid, "SigIgn", number))) {
        tracer->trap = trap;
        await_release(tracer);
    }
    return is_ours ? 0 : number;
}

static void take_stop(struct tracer *tracer, pid_t tid, int status)
{
    int event = status >> 16;
    int number = WSTOPSIG(status);
    unsigned long child = 0;
    if (event == PTRACE_EVENT_STOP && number != SIGTRAP) {
        ptrace(PTRACE_LISTEN, tid, NULL, NULL);
        return;
    }
    if (event == PTRACE_EVENT_CLONE && ptrace(PTRACE_GETEVENTMSG, tid, NULL, &child) == 0)
        events_add(tracer->debugger, "thread", tracer->pid, (int64_t)child, "started by %d", tid);
    intptr_t delivered = event ? 0 : take_signal(tracer, tid, number);
    ptrace(PTRACE_CONT, tid, NULL, (void *)delivered);
}

// Cancelling it would leave AddressSanitizer's marks on the stack of an instrumented frame.
__attribute__((no_sanitize_address)) static void *run_tracer(void *argument)
{
    struct tracer *tracer = argument;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    bool is_seized = seize_threads(tracer);
    tracer->seize_errno = is_seized ? 0 : errno;
    sem_post(&tracer->seized);
    while (is_seized) {
        pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
        // Only a look: a stop that was not taken keeps its signal when we go.
        siginfo_t news;
        is_seized = waitid(P_ALL, 0, &news, WEXITED | WNOWAIT | __WALL | __WNOTHREAD) == 0 ||
                    errno == EINTR;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
        int status;
        pid_t tid = waitpid(-1, &status, WNOHANG | __WALL | __WNOTHREAD);
        if (tid > 0 && WIFSTOPPED(status))
            take_stop(tracer, tid, status);
        else if (tid > 0 && tid != tracer->pid)
            events_add(tracer->debugger, "thread", tracer->pid, tid, "ended");
    }
    return NULL;
}

struct tracer *tracer_start(struct debugger *debugger, pid_t pid)
{
    struct tracer *tracer = NEW(struct tracer);
    tracer->pid = pid;
    tracer->debugger = debugger;
    sem_init(&tracer->seized, 0, 0);
    sem_init(&tracer->released, 0, 0);
    int cause = pthread_create(&tracer->thread, NULL, run_tracer, tracer);
    if (!cause) {
        while (sem_wait(&tracer->seized) != 0)
            continue;
        if (!(cause = tracer->seize_errno))
            return tracer;
        pthread_join(tracer->thread, NULL);
    }
    events_add(debugger, "note", pid, 0,
               "threads, signals and the stack of a crash are not shown: ptrace: %s\n"
               "  remedy: leave the process to one debugger, or allow ptrace",
               strerror(cause));
    free(tracer);
    return NULL;
}

void tracer_stop(struct tracer *tracer)
{
    pthread_cancel(tracer->thread);
    sem_post(&tracer->released);
    pthread_join(tracer->thread, NULL);
    free(tracer);
}

void tracer_interrupt(const struct tracer *tracer, pid_t tid)
{
    if (!is_in_mask(tid, "SigBlk", INTERRUPT_SIGNAL))
        tgkill(tracer->pid, tid, INTERRUPT_SIGNAL);
}

void tracer_release(struct tracer *tracer)
{
    tracer->is_trapped = false;
    sem_post(&tracer->released);
}
