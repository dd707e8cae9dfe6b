// What the accesses of the work-items that were followed ask of local memory and the caches.
#pragma once

#include "kernel/analyze/trace_code.h"

#define LANE_LIMIT 64
#define SAMPLED_RUNS 8 // the first runs of each access stand for all of its runs

// Summed over waves.
struct traffic {
    double near_cycles; // of local memory and the first cache, which share their banks
    double sectors;     // of 32 bytes, to and from the last cache
    double atomics;
};

struct access_samples {
    uint32_t runs[LANE_LIMIT];
    int64_t addresses[SAMPLED_RUNS][LANE_LIMIT];
};

// Reading one region, or writing it.
struct region_use {
    int64_t lowest;
    int64_t highest;
    double granules; // that a group was the first in itself to touch, summed over groups
};

struct trace_memory {
    const struct trace_code *code;
    struct access_samples *samples; // for each access, of the present wave
    struct map group_sectors;
    struct map atomic_lines;
    struct map regions_by_key;
    ARRAY(struct region_use) regions;
    int64_t new_sectors; // read by the present wave, and by none of its group before
};

struct trace_memory trace_memory_make(const struct trace_code *code);
void trace_memory_free(struct trace_memory *memory);

// Gives the access's delay, as a chain.
uint64_t trace_memory_touch(struct trace_memory *memory, int lane, int access, int64_t address);

struct traffic trace_memory_end_wave(struct trace_memory *memory);
void trace_memory_end_group(struct trace_memory *memory);

// Bytes to and from main memory. `scale` is the launch's waves over those that were followed.
double trace_memory_footprint(const struct trace_memory *memory, double scale);
