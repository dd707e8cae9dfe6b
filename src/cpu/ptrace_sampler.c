// Samples by stopping threads, where perf events are refused. A thread is traced only for the
// moment of its sample, so its signals and children never pass through us.
#include "cpu/sampler.h"

#include "base/clock.h"
#include "base/file.h"
#include "capture/run_tables.h"
#include "cpu/procfs.h"
#include "cpu/stopped_thread.h"

#include <sys/wait.h>

#define SURVEY_INTERVAL_NS (20 * NS_PER_MS)
#define STACK_BYTES (512 << 10)
#define LEAST_POLL_NS (10 * NS_PER_US)

struct watched_thread {
    int pid, tid;
};

struct ptrace_sampler {
    struct sampler sampler;
    struct sink *sink;
    int64_t period_ns;
    int pid;
    bool has_children, is_paused, counts_from_zero, has_been_refused;
    int64_t survey_at_ns, round_ns;
    ARRAY(struct watched_thread) threads;
    ARRAY(struct watched_thread) stopping; // told to stop, and not yet let go
    struct map sampled_ns;                 // by tid: its CPU time that samples stand for so far
};

static int64_t read_cpu_time_ns(int tid)
{
    AUTO_FREE char *path = memory_format("/proc/%d/schedstat", tid);
    char line[128];
    return file_read_line(path, line, sizeof line) ? strtoll(line, NULL, 10) : 0;
}

static void survey(struct ptrace_sampler *tracer)
{
    struct tasks *tasks = sink_tasks(tracer->sink);
    AUTO(array_free) struct pid_list pids = procfs_list_family(tracer->pid, tracer->has_children);
    FOR_EACH (thread, &tracer->threads)
        if (kill(thread->tid, 0) != 0 && errno == ESRCH) {
            tasks_end(tasks, clock_now_ns(), thread->pid, thread->tid);
            map_remove(&tracer->sampled_ns, (uint32_t)thread->tid);
        }
    tracer->threads.count = 0;
    FOR_EACH (pid, &pids) {
        AUTO(array_free) struct pid_list tids = process_threads(*pid);
        procfs_discover(tasks, clock_now_ns(), *pid, false);
        FOR_EACH (tid, &tids) {
            array_push(&tracer->threads, (struct watched_thread){*pid, *tid});
            if (!tracer->counts_from_zero)
                *map_insert(&tracer->sampled_ns, (uint32_t)*tid) = (uint64_t)read_cpu_time_ns(*tid);
        }
    }
    tracer->counts_from_zero = true;
    // On a machine with many processes it takes long, and is then done less often.
    int64_t now_ns = clock_now_ns();
    tracer->survey_at_ns = now_ns + GREATER(SURVEY_INTERVAL_NS, 10 * (now_ns - tracer->round_ns));
}

// A sample stands for the CPU time that its thread has used since the last one, so that waiting
// for a processor does not count.
static void take_sample(struct ptrace_sampler *tracer, int tid,
                        const struct user_regs_struct *state)
{
    struct tasks *tasks = sink_tasks(tracer->sink);
    const struct task *task = tasks_find(tasks, tid);
    uint64_t *sampled_ns = map_insert(&tracer->sampled_ns, (uint32_t)tid);
    uint64_t used_ns = (uint64_t)read_cpu_time_ns(tid);
    if (!task || (used_ns && used_ns < *sampled_ns + (uint64_t)tracer->period_ns / 4))
        return;
    struct sample_record sample = {task->pid,
                                   tid,
                                   (uint64_t)clock_now_ns(),
                                   .cpu = NULL_INTEGER,
                                   .period = used_ns ? used_ns - *sampled_ns
                                                     : (uint64_t)tracer->period_ns,
                                   .details = NO_SAMPLE_DETAILS};
    *sampled_ns = used_ns;
    struct thread_snapshot snapshot = {task->pid, tid, (int64_t)sample.time_ns,
                                       stopped_thread_registers(state), .is_sampled = true};
    unwinder_read_stack(tasks->unwinder, &snapshot, STACK_BYTES);
    uint32_t stack = unwinder_unwind(tasks->unwinder, &snapshot);
    // No record tells of a new mapping.
    if (unwinder_was_lost(tasks->unwinder) && address_spaces_read_process(tasks->spaces, task->pid))
        stack = unwinder_unwind(tasks->unwinder, &snapshot);
    if (stack)
        sink_add_sample(tracer->sink, 1, &sample, stack);
}

// True once the thread has been let go, or has ended. This asks the thread and does not wait for
// it: the session waits for the same child, and may take the news of its stop.
static bool try_release(struct ptrace_sampler *tracer, int tid)
{
    siginfo_t cause = {0};
    struct user_regs_struct state;
    if (ptrace(PTRACE_GETSIGINFO, tid, NULL, &cause) != 0 ||
        ptrace(PTRACE_GETREGS, tid, NULL, &state) != 0) {
        int keeps_status = tid == tracer->pid ? WNOWAIT : 0;
        return waitid(P_PID, (id_t)tid, &cause, WEXITED | WNOHANG | __WALL | keeps_status) != 0 ||
               (cause.si_pid && cause.si_code != CLD_TRAPPED);
    }
    bool is_our_stop = cause.si_code >> 8 == PTRACE_EVENT_STOP;
    if (is_our_stop && cause.si_signo == SIGTRAP)
        stopped_thread_restart_call(tid, &state);
    take_sample(tracer, tid, &state);
    return ptrace(PTRACE_DETACH, tid, NULL, (void *)(intptr_t)(is_our_stop ? 0 : cause.si_signo)) ==
           0;
}

static bool is_stopping(const struct ptrace_sampler *tracer, int tid)
{
    FOR_EACH (thread, &tracer->stopping)
        if (thread->tid == tid)
            return true;
    return false;
}

// A thread that executes a program takes its process's number, and is still traced under that.
static void release_stopped(struct ptrace_sampler *tracer)
{
    size_t count = 0;
    FOR_EACH (thread, &tracer->stopping)
        if (!try_release(tracer, thread->tid))
            tracer->stopping.items[count++] = *thread;
        else if (thread->tid != thread->pid && kill(thread->tid, 0) != 0 &&
                 !is_stopping(tracer, thread->pid) &&
                 ptrace(PTRACE_INTERRUPT, thread->pid, NULL, NULL) == 0)
            tracer->stopping.items[count++] = (struct watched_thread){thread->pid, thread->pid};
    tracer->stopping.count = count;
}

static void stop_running(struct ptrace_sampler *tracer)
{
    FOR_EACH (thread, &tracer->threads) {
        struct thread_status status;
        if (is_stopping(tracer, thread->tid) ||
            !procfs_read_status(thread->pid, thread->tid, &status) || !status.is_runnable)
            continue;
        if (ptrace(PTRACE_SEIZE, thread->tid, NULL, NULL) == 0) {
            ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL);
            array_push(&tracer->stopping, *thread);
        } else if (errno != ESRCH && !tracer->has_been_refused &&
                   procfs_read_status(thread->pid, thread->tid, &status)) {
            tracer->has_been_refused = true;
            capture_add_gap(sink_tasks(tracer->sink)->writer, "cpu",
                            "some threads have no samples: ptrace was refused too",
                            "allow perf_event_open, or ptrace", NULL_INTEGER);
        }
    }
}

static int64_t collect(struct sampler *sampler)
{
    struct ptrace_sampler *tracer = (struct ptrace_sampler *)sampler;
    release_stopped(tracer);
    if (clock_now_ns() >= tracer->round_ns + tracer->period_ns) {
        tracer->round_ns = clock_now_ns();
        if (!tracer->is_paused && tracer->round_ns >= tracer->survey_at_ns)
            survey(tracer);
        if (!tracer->is_paused)
            stop_running(tracer);
    }
    // A thread that is waiting for a processor stops only once it gets one.
    int64_t elapsed_ns = clock_now_ns() - tracer->round_ns;
    int64_t wait_ns = tracer->stopping.count ? LESSER(elapsed_ns, NS_PER_MS) : INT64_MAX;
    return GREATER(LESSER(wait_ns, tracer->period_ns - elapsed_ns), LEAST_POLL_NS);
}

static void set_paused(struct sampler *sampler, bool is_paused)
{
    struct ptrace_sampler *tracer = (struct ptrace_sampler *)sampler;
    tracer->is_paused = is_paused;
    tracer->counts_from_zero = false;
    tracer->survey_at_ns = 0;
}

static bool start(struct sampler *sampler, const struct sampler_target *target,
                  UNUSED struct error *error)
{
    struct ptrace_sampler *tracer = (struct ptrace_sampler *)sampler;
    tracer->pid = target->pid;
    tracer->has_children = target->has_children || target->awaits_exec;
    tracer->is_paused = target->is_paused;
    // Time in a system call goes to the code that made it, so none is left out.
    sink_add_event(tracer->sink, &(struct event){"cpu-clock",
                                                 {.type = PERF_TYPE_SOFTWARE,
                                                  .config = PERF_COUNT_SW_CPU_CLOCK,
                                                  .freq = true}});
    return true;
}

// The kernel lets go of any thread that is still traced when the collecting thread ends.
static void finish(struct sampler *sampler)
{
    struct ptrace_sampler *tracer = (struct ptrace_sampler *)sampler;
    array_free(&tracer->threads);
    array_free(&tracer->stopping);
    map_free(&tracer->sampled_ns);
    free(tracer);
}

struct sampler *ptrace_sampler_open(int64_t frequency_hz, struct sink *sink)
{
    struct ptrace_sampler *tracer = NEW(struct ptrace_sampler);
    tracer->sampler = (struct sampler){start, collect, set_paused, finish, -1};
    tracer->sink = sink;
    tracer->period_ns = NS_PER_SECOND / frequency_hz;
    return &tracer->sampler;
}
