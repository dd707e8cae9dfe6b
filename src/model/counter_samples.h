// Samples of GPUs' hardware counters, placed on the capture's clock. Their values stay in the file.
#pragma once

#include "capture/scan.h"
#include "capture/sensor_tables.h"
#include "model/commands.h"
#include "model/counter_clock.h"
#include "model/merge.h"

#define COUNTER_LIMIT 400
#define COUNTER_PASS_LIMIT 16

// The counters that the model derives figures from. Others follow them in `counters`.
enum known_counter {
    KNOWN_BUSY_CYCLES,
    KNOWN_ELAPSED_CYCLES,
    KNOWN_SWITCH_CYCLES,
    KNOWN_DRAM_READ,
    KNOWN_DRAM_WRITE,
    KNOWN_INSTRUCTIONS,
    KNOWN_SM_CYCLES,
    KNOWN_WARP_CYCLES,
    KNOWN_L2_BYTES,
    KNOWN_L1_CYCLES,
    KNOWN_BANK_CONFLICTS,
    KNOWN_PCIE_READ,
    KNOWN_PCIE_WRITE,
    KNOWN_FP64_CYCLES,
    KNOWN_COUNTER_COUNT,
};

struct counter {
    const char *name;
    const char *unit;
    bool is_additive;
    bool is_sampled;
};

struct counted_device {
    const char *name;
    const char *address;
    int64_t interval_ns; // at least 1
    double unit_count;
    double warps_per_unit;
    double peak_bytes_per_second;
    const struct member *member; // of a merged run, the capture whose commands it counts; else NULL
    size_t index;                // among that capture's
    size_t pass_count;
    uint16_t slots[COUNTER_PASS_LIMIT][COUNTER_SLOT_LIMIT]; // a counter's index plus 1, or 0

    tick_list ticks;                           // one for each sample
    ARRAY(const struct device_command *) work; // its timed kernels and transfers, by their start
};

struct counter_samples {
    ARRAY(struct counter) counters;
    ARRAY(struct counted_device) devices;
    struct map by_object; // a device's index plus 1, or 0
    struct intern_set names;
    struct arena texts;
};

const struct counter_samples *model_counter_samples(struct model *model) NEVER_NULL;

// The device that ran this command, or NULL where its counters were not sampled.
const struct counted_device *counter_device_of(const struct counter_samples *samples,
                                               const struct device_command *command);

// Sets a value for each of `samples->counters`: NaN for those that the sample lacks.
// `scan` is over counter_samples_table.
void counter_sample_read(const struct counter_samples *samples, const struct counted_device *device,
                         struct scan *scan, const struct tick *tick, double *values);
