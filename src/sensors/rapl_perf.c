// The processor's energy counters through the perf events of the `power` unit.
#include "sensors/sysfs.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct {
    const char *event;
    const char *domain;
} domains[] = {
    {"energy-pkg", "package"}, {"energy-cores", "core"}, {"energy-gpu", "uncore"},
    {"energy-ram", "dram"},    {"energy-psys", "psys"},
};

static bool read_event(const struct sensor *sensor, double *value, struct error *error)
{
    uint64_t count;
    if (read(sensor->argument, &count, sizeof count) != sizeof count)
        return fail_with_remedy(error, "keep the processor online", "cannot read its event: %m");
    *value = (double)count * sensor->scale;
    return true;
}

static void refuse(struct sensor_set *set, const char *event)
{
    struct error error;
    error_set(&error, false,
              errno == EACCES || errno == EPERM
                  ? "run as root or with CAP_PERFMON, or set kernel.perf_event_paranoid to 0"
                  : "measure on a machine that is not virtual",
              "cannot open the perf event power/%s: %m", event);
    array_push(&set->refusals, error);
}

static void open_package(struct sensor_set *set, const char *unit, int package, int cpu)
{
    const char *events = sensor_text(set, "%s/events", unit);
    for (size_t index = 0; index < LENGTH(domains); index++) {
        const char *event = domains[index].event;
        const char *code = strchr(sysfs_text(set, events, event), '=');
        if (!code || (package && strcmp(domains[index].domain, "psys") == 0))
            continue;
        struct perf_event_attr attributes = {
            .type = (uint32_t)strtoul(sysfs_text(set, unit, "type"), NULL, 10),
            .size = sizeof attributes,
            .config = strtoull(code + 1, NULL, 0),
        };
        int fd = (int)syscall(SYS_perf_event_open, &attributes, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
        if (fd < 0) {
            refuse(set, event);
            continue;
        }
        struct sensor sensor =
            rapl_describe(set, domains[index].domain, sensor_text(set, "package-%d", package));
        sensor.read = read_event;
        sensor.argument = fd;
        sensor.scale = strtod(sysfs_text(set, events, sensor_text(set, "%s.scale", event)), NULL);
        array_push(&set->sensors, sensor);
    }
}

void rapl_perf_open(struct sensor_set *set)
{
    const char *unit = *sysfs_find(set, "bus/event_source/devices/power");
    if (!unit)
        return;
    // One processor of each package, as in "0,24" or "0-1".
    char *next = sensor_text(set, "%s", sysfs_text(set, unit, "cpumask"));
    for (int package = 0; *next >= '0' && *next <= '9'; next += *next == ',') {
        long first = strtol(next, &next, 10);
        long last = *next == '-' ? strtol(next + 1, &next, 10) : first;
        for (long cpu = first; cpu <= last; cpu++)
            open_package(set, unit, package++, (int)cpu);
    }
}

void rapl_perf_close(struct sensor_set *set)
{
    FOR_EACH (sensor, &set->sensors)
        if (sensor->read == read_event)
            close(sensor->argument);
}
