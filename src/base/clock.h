#pragma once

#include <stdint.h>
#include <time.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

// The capture's clock. Time daemons do not slew it, so it keeps step with the timestamp counter.
#define CAPTURE_CLOCK CLOCK_MONOTONIC_RAW

static inline int64_t clock_read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static inline int64_t clock_now_ns(void)
{
    return clock_read_ns(CAPTURE_CLOCK);
}

static inline struct timespec clock_timespec(int64_t duration_ns)
{
    return (struct timespec){duration_ns / NS_PER_SECOND, duration_ns % NS_PER_SECOND};
}

// How long a loop that polls has waited for another process. Ctrl-Z, or a virtual machine that
// stands still, stops that process too; so a long time between two looks counts as a short one.
struct wait_timer {
    int64_t seen_ns; // starts as clock_now_ns()
    int64_t waited_ns;
};

static inline int64_t wait_timer_advance(struct wait_timer *timer)
{
    const int64_t longest_step_ns = 50 * NS_PER_MS;
    int64_t step_ns = clock_now_ns() - timer->seen_ns;
    timer->seen_ns += step_ns;
    return timer->waited_ns += step_ns < longest_step_ns ? step_ns : longest_step_ns;
}
