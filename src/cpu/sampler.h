// A way of sampling running programs. One thread at a time may call a sampler's functions.
#pragma once

#include "cpu/sampling.h"
#include "cpu/sink.h"

struct sampler_target {
    int pid;           // 0 where only the whole system is sampled
    bool has_children; // those that it has already; new ones are always sampled
    bool awaits_exec;
    bool is_paused;
};

struct sampler {
    bool (*start)(struct sampler *sampler, const struct sampler_target *target,
                  struct error *error);
    // Takes what there is, and gives the time until it should be called again.
    int64_t (*collect)(struct sampler *sampler);
    void (*set_paused)(struct sampler *sampler, bool is_paused);
    // Collects the rest and frees the sampler, started or not.
    void (*finish)(struct sampler *sampler);

    int wake_fd; // readable when `collect` should be called early; -1 for none
};

// Tells of something that will not be measured.
struct sampler_warner {
    void (*warn)(void *context, const struct error *problem);
    void *context;
};

// Checks that every event can be had. Borrows the plan.
bool perf_sampler_open(const struct sampling_options *options, struct sampling_plan *plan,
                       struct sink *sink, struct sampler_warner warner, struct sampler **out,
                       struct error *error);

// Stops each running thread in turn, by ptrace.
// Whoever waits for a sampled child must skip the stops that this causes.
struct sampler *ptrace_sampler_open(int64_t frequency_hz, struct sink *sink);
