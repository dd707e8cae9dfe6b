#include "base/file.h"
#include "cpu/events.h"
#include "model/readings.h"
#include "probes/probe.h"
#include "sensors/counters.h"
#include "sensors/poller.h"

#include <errno.h>
#include <linux/capability.h>
#include <sys/syscall.h>

static bool has_capability(int capability)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    syscall(SYS_capget, &header, sets);
    return sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

// 0 where the kernel has no such setting.
static long kernel_setting(const char *path)
{
    char line[32];
    return file_read_line(path, line, sizeof line) ? strtol(line, NULL, 10) : 0;
}

void probe_attaching(void)
{
    long scope = kernel_setting("/proc/sys/kernel/yama/ptrace_scope");
    struct error error;
    error_set(&error, false,
              scope < 3 ? "run as root, or `sudo sysctl kernel.yama.ptrace_scope=0`"
                        : "start the program with `hetscope record`",
              "kernel.yama.ptrace_scope is %ld, which forbids tracing a running process", scope);
    probe_tell_measurement("attaching", !scope || (scope < 3 && has_capability(CAP_SYS_PTRACE)),
                           &error);
}

// Opens the event for sampling this process, but never starts it.
static bool can_sample(const char *name, bool *sees_kernel, struct error *error)
{
    AUTO(array_free) struct event_list events = {0};
    if (!events_parse(name, &events, error))
        return false;
    struct perf_event_attr *attributes = &events.items->attributes;
    attributes->disabled = true;
    attributes->sample_period = NS_PER_MS;
    AUTO_CLOSE int fd = counter_open(attributes, 0, -1, -1, 0);
    *sees_kernel = fd >= 0 && !attributes->exclude_kernel;
    return fd >= 0 || event_explain(events.items, errno, error);
}

void probe_cpu(void)
{
    struct error error;
    bool sees_kernel = false;
    bool samples = can_sample("cpu-clock", &sees_kernel, &error);
    probe_tell_measurement("CPU sampling", samples, &error);
    long paranoia = kernel_setting("/proc/sys/kernel/perf_event_paranoid");
    if (samples)
        error_set(&error, false,
                  "run with CAP_PERFMON, or `sudo sysctl kernel.perf_event_paranoid=0`",
                  "kernel.perf_event_paranoid is %ld", paranoia);
    probe_tell_measurement("samples in the kernel", sees_kernel, &error);
    probe_tell_measurement("whole-system sampling",
                           sees_kernel && (paranoia <= 0 || has_capability(CAP_PERFMON) ||
                                           has_capability(CAP_SYS_ADMIN)),
                           &error);
    probe_tell_measurement("CPU hardware counters", can_sample("cycles", &sees_kernel, &error),
                           &error);
}

// Some sensors open without error and are dead, which only reading them for a while shows.
static void write_readings(struct capture_writer *writer)
{
    struct poller *poller = poller_start(writer, (struct poller_settings){clock_now_ns()});
    poller_await_first_readings(poller);
    struct timespec trial = clock_timespec(POLLER_TRIAL_NS);
    nanosleep(&trial, NULL);
    poller_finish(poller);
}

static bool measures_power(struct error *error)
{
    AUTO(model_close_at_exit) struct model *model = NULL;
    if (!probe_record(write_readings, &model, error))
        return false;
    FOR_EACH (component, &model_readings(model)->components)
        if (component->steps.count)
            return true;
    FOR_EACH (gap, &model_run(model)->gaps)
        return fail_with_remedy(error, gap->remedy, "%s", gap->reason);
    return fail_with_remedy(error, "see `hetscope power --list`",
                            "no sensor gives power or energy");
}

void probe_power(void)
{
    struct error error;
    probe_tell_measurement("power", measures_power(&error), &error);
}

void probe_gpu_counters(void)
{
    struct error error;
    probe_tell_measurement("GPU counters", cupti_vendor.list(NULL, false, &error), &error);
}

void probe_kernel_worker(void)
{
    struct error error;
    AUTO_FREE char *path = NULL;
    probe_tell_measurement("kernel analysis", file_find_companion("hetscope-kernel", &path, &error),
                           &error);
}
