// Plays a wave's traces back in step, and counts what its lanes do together.
#pragma once

#include "kernel/replay/count/events.h"
#include "kernel/replay/count/patterns.h"

struct event_totals {
    uint64_t lanes;
    uint64_t waves;
    struct pattern *pattern;
};

typedef uint64_t place_counters[REPLAY_COUNTER_COUNT];

// A runner's `tool_data`.
struct player {
    struct replay_machine machine;
    const struct event *events;
    struct event_totals *totals; // for each event
    place_counters *counters;    // for each place
    uint64_t *traces;
    uint32_t place;        // of the last event that has one
    uint32_t branch_place; // of the last event
    uint64_t atomics;      // by this wave in this turn
    int64_t start_ns;
    int64_t group_start_ns;
    int64_t longest_group_ns;
};

void waves_start_runner(struct runner *runner);
void waves_start_group(struct runner *runner);
void waves_resume(struct runner *runner);
