// Samples the CPU, on a thread of its own.
#include "record/source.h"

#include "base/clock.h"
#include "capture/run_tables.h"
#include "cpu/sampler.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

// Where allowed: a busy machine must not keep the kernel's buffers waiting.
#define COLLECTOR_NICENESS (-10)

struct cpu_state {
    struct recording *recording;
    struct sampling_plan plan;
    pthread_mutex_t lock; // over the sink and the sampler
    struct sink *sink;
    struct sampler *sampler;
    int stop_fd;
    bool has_thread;
    pthread_t thread;
};

static void warn(void *recording, const struct error *problem)
{
    recording_warn(recording, "cpu", problem->message, problem->remedy);
}

static bool open_sampler(struct cpu_state *cpu, struct error *error)
{
    const struct sampling_options *options = &cpu->recording->settings->cpu;
    if (!sampling_plan_make(options, &cpu->plan, error))
        return false;
    if (perf_sampler_open(options, &cpu->plan, cpu->sink,
                          (struct sampler_warner){warn, cpu->recording}, &cpu->sampler, error))
        return true;
    if (options->events.count || options->is_system || options->cgroup || options->cpus)
        return false;
    recording_warn(cpu->recording, "cpu",
                   "perf events cannot be used here, so the CPU is sampled through ptrace: that is "
                   "slower, and gives no kernel stacks or thread states",
                   error->remedy);
    cpu->sampler = ptrace_sampler_open(options->frequency_hz, cpu->sink);
    return true;
}

static bool prepare(struct recording *recording, void **state, struct error *error)
{
    const struct sampling_options *options = &recording->settings->cpu;
    if (options->is_off)
        return !(options->events.count || options->is_system || options->cgroup) ||
               fail_usage(error, "--no-cpu cannot go with --event, --system or --cgroup");
    struct cpu_state *cpu = *state = NEW(struct cpu_state);
    cpu->recording = recording;
    cpu->stop_fd = eventfd(0, EFD_CLOEXEC);
    pthread_mutex_init(&cpu->lock, NULL);
    cpu->sink = sink_new(recording->writer, recording->stacks, recording->origin_ns, true);
    return open_sampler(cpu, error);
}

static void *collect_until_stopped(void *state)
{
    struct cpu_state *cpu = state;
    if (getpriority(PRIO_PROCESS, 0) > COLLECTOR_NICENESS)
        setpriority(PRIO_PROCESS, 0, COLLECTOR_NICENESS);
    struct pollfd watched[] = {{cpu->stop_fd, POLLIN}, {cpu->sampler->wake_fd, POLLIN}};
    // The first wait lets a launched program get to its exec.
    for (struct timespec wait = clock_timespec(NS_PER_MS);
         ppoll(watched, LENGTH(watched), &wait, NULL) < 0 || !watched[0].revents;) {
        pthread_mutex_lock(&cpu->lock);
        wait = clock_timespec(cpu->sampler->collect(cpu->sampler));
        pthread_mutex_unlock(&cpu->lock);
    }
    return NULL;
}

static bool start(void *state, struct error *error)
{
    struct cpu_state *cpu = state;
    const struct recording *recording = cpu->recording;
    // Every event and module takes a descriptor. The program has been forked, and keeps its limit.
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    struct sampler_target target = {recording->pid, recording->settings->has_children,
                                    recording->settings->command, recording->is_paused};
    if (!cpu->sampler->start(cpu->sampler, &target, error))
        return false;
    int cause = pthread_create(&cpu->thread, NULL, collect_until_stopped, cpu);
    cpu->has_thread = !cause;
    return cpu->has_thread || fail(error, "cannot start a thread: %s", strerror(cause));
}

static void set_paused(void *state, bool is_paused)
{
    struct cpu_state *cpu = state;
    pthread_mutex_lock(&cpu->lock);
    cpu->sampler->set_paused(cpu->sampler, is_paused);
    pthread_mutex_unlock(&cpu->lock);
}

static void flush(void *state)
{
    struct cpu_state *cpu = state;
    pthread_mutex_lock(&cpu->lock);
    sink_flush(cpu->sink);
    pthread_mutex_unlock(&cpu->lock);
}

static void finish(void *state)
{
    AUTO_FREE struct cpu_state *cpu = state;
    if (cpu->has_thread) {
        eventfd_write(cpu->stop_fd, 1);
        pthread_join(cpu->thread, NULL);
    }
    if (cpu->sampler)
        cpu->sampler->finish(cpu->sampler);
    sink_finish(cpu->sink);
    array_free(&cpu->plan.events);
    cleanup_descriptor(&cpu->stop_fd);
}

const struct source cpu_source = {prepare, start, set_paused, flush, finish};
