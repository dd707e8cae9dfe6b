#include "cpu/ratios.h"

#include "base/macros.h"
#include "cpu/events.h"

#include <stdio.h>
#include <string.h>

#define PERCENT "%", 100
#define PER_THOUSAND "per 1000 instructions", 1000

// One row each.
const struct ratio ratios[] = {
    {"ipc", "instructions per cycle", 1, "instructions", "cycles"},
    {"frequency", "GHz", 1, "cycles", "task-clock"},
    {"branch-miss-rate", PERCENT, "branch-misses", "branches"},
    {"l1d-miss-rate", PERCENT, "L1-dcache-load-misses", "L1-dcache-loads"},
    {"l1i-miss-rate", PERCENT, "L1-icache-load-misses", "L1-icache-loads"},
    {"l2-miss-rate", PERCENT, "l2-misses", "l2-accesses"},
    {"cache-miss-rate", PERCENT, "cache-misses", "cache-references"},
    {"frontend-stall-rate", PERCENT, "stalled-cycles-frontend", "cycles"},
    {"backend-stall-rate", PERCENT, "stalled-cycles-backend", "cycles"},
    {"branch-mpki", PER_THOUSAND, "branch-misses", "instructions"},
    {"l1d-mpki", PER_THOUSAND, "L1-dcache-load-misses", "instructions"},
    {"l1i-mpki", PER_THOUSAND, "L1-icache-load-misses", "instructions"},
    {"l2-mpki", PER_THOUSAND, "l2-misses", "instructions"},
    {"cache-mpki", PER_THOUSAND, "cache-misses", "instructions"},
    {"dtlb-mpki", PER_THOUSAND, "dTLB-load-misses", "instructions"},
    {"itlb-mpki", PER_THOUSAND, "iTLB-load-misses", "instructions"},
    {"fault-rate", "per ms", 1e6, "page-faults", "task-clock"},
};
const size_t ratio_count = LENGTH(ratios);

// The parts of a name such as "cpu_core/cycles:u/" or "instructions:pp".
struct spelling {
    char source[32];
    char event[96];
    int privilege; // 1 for user space alone, -1 for the kernel alone
};

static struct spelling take_apart(const char *name)
{
    struct spelling spelling = {0};
    const char *slash = strchr(name, '/');
    if (slash) {
        snprintf(spelling.source, sizeof spelling.source, "%.*s", (int)(slash - name), name);
        name = slash + 1;
    }
    size_t length = strcspn(name, ":/");
    snprintf(spelling.event, sizeof spelling.event, "%.*s", (int)length, name);
    spelling.privilege = !!strchr(name + length, 'u') - !!strchr(name + length, 'k');
    // perf writes an event's settings, as in cycles/period=1000/, where a source's event would be.
    if (strchr(spelling.event, '=')) {
        memcpy(spelling.event, spelling.source, sizeof spelling.source);
        memset(spelling.source, 0, sizeof spelling.source);
    }
    return spelling;
}

static bool is_event(const char *spelled, const char *wanted)
{
    struct perf_event_attr first = {0};
    struct perf_event_attr second = {0};
    if (!counter_find_generic(spelled, &first) || !counter_find_generic(wanted, &second))
        return strcasecmp(spelled, wanted) == 0;
    return (first.type == second.type && first.config == second.config) ||
           (event_is_clock(&first) && event_is_clock(&second));
}

bool ratio_find_events(const struct ratio *ratio, const char *const *names, size_t name_count,
                       size_t *dividend, size_t *divisor)
{
    for (*dividend = 0; *dividend < name_count; ++*dividend) {
        struct spelling above = take_apart(names[*dividend] ?: "");
        if (!is_event(above.event, ratio->dividend))
            continue;
        for (*divisor = 0; *divisor < name_count; ++*divisor) {
            struct spelling below = take_apart(names[*divisor] ?: "");
            if (is_event(below.event, ratio->divisor) && above.privilege == below.privilege &&
                strcmp(above.source, below.source) == 0)
                return true;
        }
    }
    return false;
}
