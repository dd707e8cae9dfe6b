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
