#include "cpu/counter.h"

#include "base/macros.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name

static const struct {
    const char *name;
    uint32_t type;
    uint64_t config;
} generic_events[] = {
    {"cycles", HARDWARE(CPU_CYCLES)},
    {"cpu-cycles", HARDWARE(CPU_CYCLES)},
    {"instructions", HARDWARE(INSTRUCTIONS)},
    {"cache-references", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", HARDWARE(CACHE_MISSES)},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", HARDWARE(BRANCH_MISSES)},
    {"bus-cycles", HARDWARE(BUS_CYCLES)},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
    {"cpu-clock", SOFTWARE(CPU_CLOCK)},
    {"task-clock", SOFTWARE(TASK_CLOCK)},
    {"page-faults", SOFTWARE(PAGE_FAULTS)},
    {"faults", SOFTWARE(PAGE_FAULTS)},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ)},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES)},
    {"cs", SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS)},
    {"migrations", SOFTWARE(CPU_MIGRATIONS)},
    {"alignment-faults", SOFTWARE(ALIGNMENT_FAULTS)},
    {"emulation-faults", SOFTWARE(EMULATION_FAULTS)},
};

// In the kernel's order: caches, and for each operation its accesses and its misses.
static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                     "iTLB",      "branch",    "node"};
static const char *const cache_results[] = {"-loads",        "-load-misses", "-stores",
                                            "-store-misses", "-prefetches",  "-prefetch-misses"};

static bool set_event(struct perf_event_attr *attributes, uint32_t type, uint64_t config)
{
    attributes->size = sizeof *attributes;
    attributes->type = type;
    attributes->config = config;
    return true;
}

bool counter_find_generic(const char *name, struct perf_event_attr *attributes)
{
    for (size_t index = 0; index < LENGTH(generic_events); index++)
        if (strcasecmp(name, generic_events[index].name) == 0)
            return set_event(attributes, generic_events[index].type, generic_events[index].config);
    for (size_t cache = 0; cache < LENGTH(caches); cache++) {
        size_t length = strlen(caches[cache]);
        for (size_t result = 0; result < LENGTH(cache_results); result++)
            if (strncasecmp(name, caches[cache], length) == 0 &&
                strcasecmp(name + length, cache_results[result]) == 0)
                return set_event(attributes, PERF_TYPE_HW_CACHE,
                                 cache | (result / 2) << 8 | (result % 2) << 16);
    }
    size_t digits = name[0] == 'r' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;
    return digits && digits <= 16 && !name[1 + digits] &&
           set_event(attributes, PERF_TYPE_RAW, strtoull(name + 1, NULL, 16));
}

const char *counter_generic_name(const struct perf_event_attr *attributes)
{
    for (size_t index = 0; index < LENGTH(generic_events); index++)
        if (generic_events[index].type == attributes->type &&
            generic_events[index].config == attributes->config)
            return generic_events[index].name;
    return NULL;
}

int counter_open(struct perf_event_attr *attributes, int pid, int cpu, int group_fd,
                 unsigned long flags)
{
    flags |= PERF_FLAG_FD_CLOEXEC;
    long fd = syscall(SYS_perf_event_open, attributes, pid, cpu, group_fd, flags);
    if (fd >= 0 || (errno != EACCES && errno != EPERM) || attributes->exclude_kernel ||
        attributes->exclude_user)
        return (int)fd;
    attributes->exclude_kernel = attributes->exclude_hv = true;
    attributes->exclude_callchain_kernel = true;
    return (int)syscall(SYS_perf_event_open, attributes, pid, cpu, group_fd, flags);
}

bool counter_read(int fd, struct counter_reading *reading)
{
    return read(fd, reading, sizeof *reading) == sizeof *reading;
}

bool counter_scale(const struct counter_reading *reading, uint64_t *count)
{
    *count = reading->count;
    if (reading->running_ns >= reading->enabled_ns)
        return true;
    if (!reading->running_ns)
        return false;
    __uint128_t scaled = (__uint128_t)reading->count * reading->enabled_ns / reading->running_ns;
    *count = scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
    return true;
}
