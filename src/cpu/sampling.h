// What to sample, as the user chose it, and the settings for the kernel that follow from that.
#pragma once

#include "cpu/events.h"

#include <sched.h>

#define DEFAULT_FREQUENCY_HZ 1000

struct sampling_options {
    bool is_off;
    int64_t frequency_hz;
    ARRAY(const char *) events; // each a list with commas; none for the timer
    int64_t stack_bytes;        // 0 to choose by the size of the buffers
    const char *cpus;           // as "0-3,8"; NULL for all
    bool is_system;
    const char *cgroup; // a folder; narrows the whole system to it
};

struct sampling_plan {
    struct event_list events; // with all their attributes but those that depend on the target
    cpu_set_t cpus;
    int64_t samples_per_second; // on a busy processor, roughly
};

// Checks the options. Free the plan's events with array_free, whether it fails or not.
bool sampling_plan_make(const struct sampling_options *options, struct sampling_plan *plan,
                        struct error *error);

// The size of ring that this plan would like for each processor: a power of two.
size_t sampling_ring_bytes(const struct sampling_options *options,
                           const struct sampling_plan *plan);

// How much of the stack each sample copies, given the rings that there are.
uint32_t sampling_stack_bytes(const struct sampling_options *options,
                              const struct sampling_plan *plan, size_t ring_bytes);
