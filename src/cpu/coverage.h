// What a counter's total covers, once counter_open may have shut out the kernel. Needs only libc.
#pragma once

#include "cpu/counter.h"

enum coverage {
    COVERS_ALL,
    COVERS_USER_SPACE,
    COVERS_NOTHING, // the event happens in the kernel alone, so its 0 means nothing
};

static inline enum coverage counter_coverage(const struct perf_event_attr *opened)
{
    if (!opened->exclude_kernel)
        return COVERS_ALL;
    if (opened->type != PERF_TYPE_SOFTWARE)
        return COVERS_USER_SPACE;
    switch (opened->config) {
    case PERF_COUNT_SW_CPU_CLOCK:
    case PERF_COUNT_SW_TASK_CLOCK:
        return COVERS_ALL; // the exclusion drops their samples, not their time
    case PERF_COUNT_SW_CONTEXT_SWITCHES:
    case PERF_COUNT_SW_CPU_MIGRATIONS:
        return COVERS_NOTHING;
    default:
        return COVERS_USER_SPACE;
    }
}
