#pragma once

#include <time.h>

// Every call stays a call, under its own name.
#define APART __attribute__((noinline, noipa))

static inline long cpu_milliseconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

// Repeats a statement until the thread has used that much CPU time.
#define FOR_MILLISECONDS(count)                                                                    \
    for (long end = cpu_milliseconds() + (count); cpu_milliseconds() < end;)

static inline __attribute__((always_inline)) void spin(long turns)
{
    for (long turn = 0; turn < turns; turn++)
        __asm__ volatile("");
}
