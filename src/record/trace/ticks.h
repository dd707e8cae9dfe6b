// Turns the agents' ticks into the capture's time.
#pragma once

#include "base/macros.h"

#include <stdbool.h>
#include <stdint.h>

struct tick_anchor {
    uint64_t ticks;
    int64_t time_ns;
};

// The rate comes from the whole run and the offset from the latest anchor, so errors do not add up.
struct tick_clock {
    bool counts_ticks;
    int64_t origin_ns;
    struct tick_anchor first;
    struct tick_anchor latest;
    double ns_per_tick;
};

// Whether the processor's counter runs evenly and alike on every core.
bool ticks_are_steady(void);

struct tick_clock tick_clock_make(bool counts_ticks, int64_t origin_ns);

// Call this after the ticks to be converted were taken.
void tick_clock_anchor(struct tick_clock *clock);

// Whatever the ticks, the time lies between the capture's start and the latest anchor.
static inline int64_t tick_clock_convert(const struct tick_clock *clock, uint64_t ticks)
{
    int64_t ticks_ago = GREATER((int64_t)(clock->latest.ticks - ticks), 0);
    double ago_ns = LESSER((double)ticks_ago * clock->ns_per_tick, (double)clock->latest.time_ns);
    return clock->latest.time_ns - (int64_t)ago_ns;
}
