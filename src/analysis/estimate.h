// A launch's time on a card, from what the worker counted as it followed a few of its groups
// through the optimized IR. Each resource gives a time that the launch cannot beat.
#pragma once

#include "analysis/analysis.h"
#include "analysis/card.h"

struct estimate {
    double arithmetic_ns;
    double memory_ns; // the slowest of local memory, the caches, main memory and atomics
    double latency_ns;
    double time_ns;
    const char *bound_by; // arithmetic, memory or latency
};

// The times are NaN, and `bound_by` NULL, where the kernel has no trace or no occupancy.
struct estimate estimate_launch(const struct kernel *kernel, const struct card *card);
