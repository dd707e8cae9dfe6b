// Events as sysfs describes them. HETSCOPE_SYSFS names another tree than /sys.
#pragma once

#include "base/error.h"
#include "cpu/counter.h"

bool pmu_exists(const char *pmu);

// `terms` are the unit's own event names and FIELD=VALUE, with commas.
bool pmu_encode(const char *pmu, const char *terms, struct perf_event_attr *attributes,
                struct error *error);

// From the first unit that has an event of this name.
bool pmu_find_event(const char *name, struct perf_event_attr *attributes);

// The next range of a list such as "0-3,8", as sysfs writes bits and processors. False at its end
// or at a fault, where `*list` stays.
bool pmu_next_range(const char **list, unsigned long *first, unsigned long *last);
