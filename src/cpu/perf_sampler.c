// Samples through the kernel's perf events.
#include "cpu/sampler.h"

#include "base/clock.h"
#include "capture/run_tables.h"
#include "cpu/coverage.h"
#include "cpu/procfs.h"
#include "cpu/rings.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#define WAITS_INTERVAL_NS (5 * NS_PER_MS)
#define NOTABLE_SAMPLE_COUNT 50
#define URGENCY_LASTS_NS (100 * NS_PER_MS)

// Attaching is given up as unsettled only when both are spent.
#define ATTACH_ATTEMPTS 3
#define ATTACH_PATIENCE_NS (250 * NS_PER_MS)

// Between readings of the rings.
static const int64_t intervals_ns[URGENCY_COUNT] = {
    [URGENCY_NONE] = 10 * NS_PER_MS,
    [URGENCY_DEEP] = 4 * NS_PER_MS,
    [URGENCY_CHANGING] = NS_PER_MS,
};

// Beside the plan's events, counted from 1, there are two that take no samples.
enum {
    TRACKER = 0,                 // tells of mappings, names and switches, even while paused
    YARDSTICK = EVENT_LIMIT + 1, // runs whenever the others should, to show how much they missed
};

struct descriptor {
    int fd;
    uint32_t role;
};

struct perf_sampler {
    struct sampler sampler;
    const struct sampling_options *options;
    struct sampling_plan *plan;
    struct sink *sink;
    struct perf_event_attr tracker;
    bool needs_yardstick, is_kernel_refused;
    ARRAY(struct descriptor) descriptors;
    struct map roles_by_id;
    uint64_t sample_counts[EVENT_LIMIT + 1];
    int64_t urgent_until_ns[URGENCY_COUNT], waits_at_ns;
    struct rings rings;
};

static bool open_on_ring(struct perf_sampler *perf, struct perf_event_attr attributes,
                         uint32_t role, int target, const struct ring *ring)
{
    int fd = counter_open(&attributes, target, ring->cpu, -1,
                          perf->options->cgroup ? PERF_FLAG_PID_CGROUP : 0);
    if (fd < 0)
        return false;
    array_push(&perf->descriptors, (struct descriptor){fd, role});
    uint64_t id;
    if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) != 0 || ioctl(fd, PERF_EVENT_IOC_ID, &id))
        return false;
    *map_insert(&perf->roles_by_id, id) = role;
    return true;
}

// `target` is a thread, a cgroup's descriptor, or -1. A thread that has ended is no failure.
static bool open_target(struct perf_sampler *perf, int target, struct error *error)
{
    struct perf_event_attr yardstick = rings_base_attributes();
    const struct event_list *events = &perf->plan->events;
    yardstick.read_format = perf->tracker.read_format;
    yardstick.inherit = perf->tracker.inherit;
    yardstick.enable_on_exec = events->items[0].attributes.enable_on_exec;
    FOR_EACH (ring, &perf->rings.all) {
        if (!open_on_ring(perf, perf->tracker, TRACKER, target, ring))
            return errno == ESRCH || event_explain(events->items, errno, error);
        if (ring->cpu < CPU_SETSIZE && !CPU_ISSET(ring->cpu, &perf->plan->cpus))
            continue;
        // Where cores are of several kinds, an event may exist on only some.
        for (uint32_t index = 0; index < events->count; index++)
            if (!open_on_ring(perf, events->items[index].attributes, index + 1, target, ring) &&
                errno != ENOENT)
                return errno == ESRCH || event_explain(&events->items[index], errno, error);
        if (perf->needs_yardstick)
            open_on_ring(perf, yardstick, YARDSTICK, target, ring);
    }
    return true;
}

static void control(struct perf_sampler *perf, bool are_trackers, unsigned long request)
{
    FOR_EACH (descriptor, &perf->descriptors)
        if ((descriptor->role == TRACKER) == are_trackers)
            ioctl(descriptor->fd, request, 0);
}

static void close_descriptors(struct perf_sampler *perf)
{
    FOR_EACH (descriptor, &perf->descriptors)
        close(descriptor->fd);
    array_free(&perf->descriptors);
    map_free(&perf->roles_by_id);
}

static struct pid_list list_threads(const struct sampler_target *target)
{
    AUTO(array_free) struct pid_list pids = procfs_list_family(target->pid, target->has_children);
    struct pid_list tids = {0};
    FOR_EACH (member, &pids) {
        AUTO(array_free) struct pid_list threads = process_threads(*member);
        FOR_EACH (tid, &threads)
            array_push(&tids, *tid);
    }
    return tids;
}

// `late_count` is of the threads that started meanwhile.
static bool open_threads(struct perf_sampler *perf, const struct sampler_target *target,
                         int64_t *late_count, struct error *error)
{
    AUTO(array_free) struct pid_list before = list_threads(target);
    AUTO(map_free) struct map opened = {0};
    FOR_EACH (tid, &before)
        if (!(*map_insert(&opened, (uint32_t)*tid))++ && !open_target(perf, *tid, error))
            return false;
    AUTO(array_free) struct pid_list after = list_threads(target);
    *late_count = 0;
    FOR_EACH (tid, &after)
        *late_count += !map_find(&opened, (uint32_t)*tid);
    return true;
}

// A thread that starts while events are being opened inherits all, some or none of them, and the
// kernel does not say which. Giving it its own might count it twice, so everything is opened anew.
static bool open_family(struct perf_sampler *perf, const struct sampler_target *target,
                        struct error *error)
{
    int64_t late_count, deadline_ns = clock_now_ns() + ATTACH_PATIENCE_NS;
    int attempt_count = 0;
    do {
        close_descriptors(perf);
        if (!open_threads(perf, target, &late_count, error))
            return false;
    } while (late_count && (++attempt_count < ATTACH_ATTEMPTS || clock_now_ns() < deadline_ns));
    if (late_count)
        capture_add_gap(sink_tasks(perf->sink)->writer, "cpu",
                        "threads kept starting during the attach, and these may have no samples",
                        "launch the program with hetscope record, or use --cgroup", late_count);
    control(perf, true, PERF_EVENT_IOC_ENABLE);
    AUTO(array_free) struct pid_list pids = procfs_list_family(target->pid, target->has_children);
    FOR_EACH (member, &pids)
        sink_discover(perf->sink, *member);
    return true;
}

static bool open_system(struct perf_sampler *perf, struct error *error)
{
    const char *cgroup = perf->options->cgroup;
    AUTO_CLOSE int fd = cgroup ? open(cgroup, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if ((cgroup && fd < 0) || !open_target(perf, fd, error))
        return cgroup && (fd < 0 || errno == EBADF || errno == ENOENT)
                   ? fail_with_remedy(error, "name a folder under /sys/fs/cgroup",
                                      "%s is not a cgroup that perf events can watch", cgroup)
                   : false;
    control(perf, true, PERF_EVENT_IOC_ENABLE);
    return true;
}

static bool start(struct sampler *sampler, const struct sampler_target *target, struct error *error)
{
    struct perf_sampler *perf = (struct perf_sampler *)sampler;
    bool is_system = perf->options->is_system || perf->options->cgroup;
    bool awaits_exec = target->awaits_exec && !is_system;
    perf->tracker.inherit = !is_system;
    perf->tracker.enable_on_exec = awaits_exec;
    FOR_EACH (event, &perf->plan->events) {
        event->attributes.inherit = !is_system;
        event->attributes.enable_on_exec = awaits_exec && !target->is_paused;
        sink_add_event(perf->sink, event);
    }
    sink_set_switches(perf->sink, !target->is_paused);
    if (awaits_exec) {
        tasks_start(sink_tasks(perf->sink), clock_now_ns(), target->pid, target->pid, 0, 0);
        return open_target(perf, target->pid, error);
    }
    if (!(is_system ? open_system(perf, error) : open_family(perf, target, error)))
        return false;
    if (!target->is_paused)
        control(perf, false, PERF_EVENT_IOC_ENABLE);
    return true;
}

// The tracker's records are laid out as the first event's are.
static void take(void *context, uint64_t id, struct bytes record)
{
    struct perf_sampler *perf = context;
    uint32_t event = 1;
    struct perf_event_header header;
    memcpy(&header, record.data, sizeof header);
    if (header.type == PERF_RECORD_SAMPLE) {
        event = (uint32_t)*map_insert(&perf->roles_by_id, id);
        if (event == TRACKER || event == YARDSTICK)
            return;
        perf->sample_counts[event]++;
    }
    sink_take(perf->sink, event, record);
}

static int64_t collect(struct sampler *sampler)
{
    struct perf_sampler *perf = (struct perf_sampler *)sampler;
    struct epoll_event ready[16];
    epoll_wait(sampler->wake_fd, ready, LENGTH(ready), 0);
    rings_drain(&perf->rings, take, perf);
    int64_t now_ns = clock_now_ns();
    perf->urgent_until_ns[unwinder_take_urgency(sink_unwinder(perf->sink))] =
        now_ns + URGENCY_LASTS_NS;
    if (now_ns >= perf->waits_at_ns) {
        perf->waits_at_ns = now_ns + WAITS_INTERVAL_NS;
        procfs_look_at_waits(sink_tasks(perf->sink));
        unwinder_take_urgency(sink_unwinder(perf->sink));
    }
    enum urgency urgency = URGENCY_COUNT - 1;
    while (urgency && now_ns >= perf->urgent_until_ns[urgency])
        urgency--;
    return intervals_ns[urgency];
}

static void set_paused(struct sampler *sampler, bool is_paused)
{
    struct perf_sampler *perf = (struct perf_sampler *)sampler;
    control(perf, false, is_paused ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_ENABLE);
    rings_drain(&perf->rings, take, perf);
    sink_set_switches(perf->sink, !is_paused);
}

// Each thread's timer starts a whole period away, so a short-lived one may never be sampled.
static void write_unsampled_time(const struct perf_sampler *perf,
                                 const struct perf_event_attr *attributes, int64_t due_count,
                                 int64_t taken_count)
{
    struct capture_writer *writer = sink_tasks(perf->sink)->writer;
    int64_t missed = due_count - taken_count;
    if (perf->is_kernel_refused && missed > 0)
        capture_add_gap(writer, "cpu",
                        "time in the kernel, and after a thread's last sample, has no samples",
                        "to sample the kernel, run with CAP_PERFMON or set "
                        "kernel.perf_event_paranoid to 1",
                        missed);
    else if (perf->tracker.inherit && !attributes->exclude_kernel && !attributes->exclude_user &&
             missed > GREATER(due_count / 10, NOTABLE_SAMPLE_COUNT))
        capture_add_gap(writer, "cpu",
                        "much CPU time has no samples: threads ended before one was due, or the "
                        "timer was late",
                        "for short-lived threads, raise --frequency or use --system", missed);
}

static void write_total(struct perf_sampler *perf, uint32_t id, struct counter_reading total,
                        uint64_t yardstick_ns, uint64_t lost_count)
{
    const struct perf_event_attr *attributes = &perf->plan->events.items[id - 1].attributes;
    struct capture_writer *writer = sink_tasks(perf->sink)->writer;
    // An event's own enabled time also runs while its thread is on another processor.
    uint64_t enabled_ns = attributes->type == PERF_TYPE_SOFTWARE
                              ? total.running_ns
                              : GREATER(yardstick_ns, total.running_ns);
    CAPTURE_APPEND(writer, &cpu_totals_table, {id}, {(int64_t)total.count}, {(int64_t)enabled_ns},
                   {(int64_t)total.running_ns});
    if (event_is_clock(attributes))
        write_unsampled_time(perf, attributes, (int64_t)(total.count / attributes->sample_period),
                             (int64_t)(perf->sample_counts[id] + lost_count));
}

static void write_totals(struct perf_sampler *perf)
{
    struct counter_reading totals[YARDSTICK + 1] = {0};
    uint64_t lost_count = 0;
    FOR_EACH (descriptor, &perf->descriptors) {
        struct {
            struct counter_reading reading;
            uint64_t lost_count;
        } values = {0};
        if (read(descriptor->fd, &values, sizeof values) <= 0)
            continue;
        totals[descriptor->role].count += values.reading.count;
        totals[descriptor->role].running_ns += values.reading.running_ns;
        lost_count += values.lost_count;
    }
    sink_set_lost_count(perf->sink, lost_count, perf->rings.has_been_full);
    for (uint32_t id = 1; id <= perf->plan->events.count; id++)
        write_total(perf, id, totals[id], totals[YARDSTICK].running_ns, lost_count);
}

static void finish(struct sampler *sampler)
{
    struct perf_sampler *perf = (struct perf_sampler *)sampler;
    if (perf->descriptors.count) {
        control(perf, false, PERF_EVENT_IOC_DISABLE);
        rings_drain(&perf->rings, take, perf);
        write_totals(perf);
    }
    close_descriptors(perf);
    rings_close(&perf->rings);
    cleanup_descriptor(&sampler->wake_fd);
    free(perf);
}

// Opens it on ourselves, to learn before the program starts what the kernel allows.
static bool try_event(const struct perf_sampler *perf, struct event *event, struct error *error)
{
    int cause = ENOENT;
    FOR_EACH (ring, &perf->rings.all) {
        AUTO_CLOSE int fd = counter_open(&event->attributes, 0, ring->cpu, -1, 0);
        if (fd >= 0)
            return counter_coverage(&event->attributes) != COVERS_NOTHING ||
                   event_explain(event, EACCES, error);
        if ((cause = errno) != ENOENT)
            break;
    }
    return event_explain(event, cause, error);
}

static bool try_events(struct perf_sampler *perf, struct sampler_warner warner, struct error *error)
{
    struct event_list *events = &perf->plan->events;
    AUTO(array_free) ARRAY(struct error) problems = {0};
    size_t count = 0;
    FOR_EACH (event, events) {
        event->attributes.read_format = perf->tracker.read_format;
        event->attributes.sample_stack_user =
            sampling_stack_bytes(perf->options, perf->plan, perf->rings.size_bytes);
        bool wants_kernel = !event->attributes.exclude_kernel;
        if (try_event(perf, event, error)) {
            perf->is_kernel_refused |= wants_kernel && event->attributes.exclude_kernel;
            perf->needs_yardstick |= event->attributes.type != PERF_TYPE_SOFTWARE;
            events->items[count++] = *event;
        } else if (event->is_optional) {
            array_push(&problems, *error);
        } else {
            return false;
        }
    }
    if (!(events->count = count)) {
        *error = problems.count ? problems.items[0] : *error;
        return false;
    }
    FOR_EACH (problem, &problems)
        warner.warn(warner.context, problem);
    return true;
}

static struct perf_event_attr make_tracker(void)
{
    struct perf_event_attr tracker = rings_base_attributes();
    tracker.mmap = tracker.mmap2 = tracker.comm = tracker.comm_exec = tracker.task = true;
    tracker.context_switch = tracker.exclude_kernel = true;
    // Since Linux 6.0 this counts even the losses that no later record is there to tell of.
    tracker.read_format = COUNTER_READ_FORMAT | FORMAT_LOST;
    AUTO_CLOSE int fd = counter_open(&tracker, 0, -1, -1, 0);
    if (fd < 0)
        tracker.read_format = COUNTER_READ_FORMAT;
    return tracker;
}

bool perf_sampler_open(const struct sampling_options *options, struct sampling_plan *plan,
                       struct sink *sink, struct sampler_warner warner, struct sampler **out,
                       struct error *error)
{
    struct perf_sampler *perf = NEW(struct perf_sampler);
    perf->sampler = (struct sampler){start, collect, set_paused, finish, -1};
    perf->options = options;
    perf->plan = plan;
    perf->sink = sink;
    if (!rings_open(&perf->rings, sampling_ring_bytes(options, plan))) {
        if (errno == ENOMEM)
            error_set(error, false, "raise `ulimit -l`, or end other recordings",
                      "this user may lock no more memory for the kernel's sample buffers");
        else
            event_explain(plan->events.items, errno, error);
        finish(&perf->sampler);
        return false;
    }
    perf->tracker = make_tracker();
    if (!try_events(perf, warner, error)) {
        finish(&perf->sampler);
        return false;
    }
    perf->sampler.wake_fd = epoll_create1(EPOLL_CLOEXEC);
    FOR_EACH (ring, &perf->rings.all)
        epoll_ctl(perf->sampler.wake_fd, EPOLL_CTL_ADD, ring->fd, &(struct epoll_event){EPOLLIN});
    *out = &perf->sampler;
    return true;
}
