// How many waves of a kernel a compute unit holds at once, and what keeps it from holding more.
// The figures are LLVM's for AMD, and for NVIDIA and Intel those of their occupancy calculators.
#pragma once

#include "analysis/target.h"

#include <stdint.h>

#define GROUP_SIZE_LIMIT 1024

struct resource_use {
    int64_t group_size;
    int64_t vgprs;
    int64_t sgprs;
    int64_t lds_bytes;
};

struct occupancy {
    double waves_per_simd;  // NaN where it is not known
    double percent;         // NaN likewise; 0 where not even one group fits
    const char *limited_by; // vgprs, sgprs, lds, group_size, or none at 100%; NULL where unknown
};

// It is unknown where the target has no model, or `vgprs` is negative.
struct occupancy occupancy_compute(const struct target *target, struct resource_use use);
