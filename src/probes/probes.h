// Finds out what this machine has, and what can be measured on it.
#pragma once

#include "base/error.h"
#include "table/table.h"

enum {
    PROBE_SECTION,
    PROBE_NAME,
    PROBE_VALUE,
    PROBE_REASON,
    PROBE_REMEDY,
    PROBE_COLUMN_COUNT,
};

// The name of rows that come by the hundred, which text shows only with --wide.
#define PROBE_EXTENSION "extension"

extern const struct column probe_columns[PROBE_COLUMN_COUNT];

// Runs every probe, each in a process of its own: drivers crash and hang. It forks, so call it
// before any thread is started.
bool probes_run(struct table *table, struct error *error);

// Measures every device's ceilings, one after another, in the same way.
bool probes_benchmark(struct table *table, struct error *error);
