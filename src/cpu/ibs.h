// Decodes AMD's instruction-based samples, which the kernel passes on as raw registers.
#pragma once

#include "capture/cpu_tables.h"

#include <stdbool.h>

// The last columns of samples_table; NULL_INTEGER where unknown.
struct sample_details {
    int64_t data_address;
    int64_t latency_cycles;
    int64_t data_source;
    int64_t traits;
};

#define NO_SAMPLE_DETAILS                                                                          \
    ((struct sample_details){NULL_INTEGER, NULL_INTEGER, NULL_INTEGER, NULL_INTEGER})

// `raw` is PERF_SAMPLE_RAW's data, after its size. Sets only what it tells.
void ibs_decode(struct bytes raw, bool is_fetch, struct sample_details *details);
