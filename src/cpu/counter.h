// The kernel's own event names, and opening and reading a counter. This needs only libc, allocates
// nothing and prints nothing, so that it can be compiled into other people's programs.
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

// Sets `size`, `type` and `config` for a name such as "cycles", "page-faults" or
// "L1-dcache-load-misses", in any case, or for a raw code such as "r00c0".
bool counter_find_generic(const char *name, struct perf_event_attr *attributes);

// The name of a hardware or software event, or NULL.
const char *counter_generic_name(const struct perf_event_attr *attributes);

// Closes on exec. Where the kernel may not be watched, sets `exclude_kernel` and watches the rest.
// Gives -1 and errno on failure.
int counter_open(struct perf_event_attr *attributes, int pid, int cpu, int group_fd,
                 unsigned long flags);

// The `read_format` that counter_read needs.
#define COUNTER_READ_FORMAT (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

struct counter_reading {
    uint64_t count;
    uint64_t enabled_ns;
    uint64_t running_ns; // less than enabled where events took turns on the hardware
};

bool counter_read(int fd, struct counter_reading *reading);

// The count had the event been on the hardware all the time. False where it never was.
bool counter_scale(const struct counter_reading *reading, uint64_t *count);
