// A GPU's hardware counters, sampled for the whole device from outside the program. Each vendor's
// interface is one `struct counter_vendor`; the model later shares the samples out among kernels.
#pragma once

#include "base/clock.h"
#include "capture/writer.h"

#define COUNTERS_DEFAULT_INTERVAL_NS (200 * NS_PER_US)

struct counter_settings {
    int64_t origin_ns; // CAPTURE_CLOCK at the capture's time 0
    int64_t interval_ns;
    bool is_paused;
    const char *const *metrics; // ours or the vendor's names; none for the usual set
    size_t metric_count;
};

enum {
    COUNTER_LIST_COLUMN_COUNT = 5
};
extern const struct column counter_list_columns[COUNTER_LIST_COLUMN_COUNT];

struct counter_vendor {
    // Sampling is under way when it returns. A usage error means that a metric's name is wrong;
    // any other says why this machine cannot sample. Call it after forking a program.
    bool (*start)(struct capture_writer *writer, struct counter_settings settings, void **state,
                  struct error *error);
    void (*set_paused)(void *state, bool is_paused);
    void (*finish)(void *state);

    // What the first device offers, under counter_list_columns: our names, or those and all its
    // own. Fails where `start` would. The table may be NULL.
    bool (*list)(struct table *table, bool has_all, struct error *error);

    bool (*has_driver)(void);
};

extern const struct counter_vendor cupti_vendor;

// Our names for counters. The model knows them, whichever vendor counted.
#define COUNTER_BUSY_CYCLES "busy_cycles"
#define COUNTER_ELAPSED_CYCLES "elapsed_cycles"
#define COUNTER_SWITCH_CYCLES "context_switch_cycles"
#define COUNTER_SM_CYCLES "sm_active_cycles"
#define COUNTER_WARP_CYCLES "warp_cycles"
#define COUNTER_INSTRUCTIONS "instructions"
#define COUNTER_DRAM_READ "dram_read_bytes"
#define COUNTER_DRAM_WRITE "dram_write_bytes"
#define COUNTER_L2_BYTES "l2_bytes"
#define COUNTER_L1_CYCLES "l1_data_cycles"
#define COUNTER_FP64_CYCLES "fp64_cycles"
#define COUNTER_BANK_CONFLICTS "bank_conflicts"
#define COUNTER_PCIE_READ "pcie_read_bytes"
#define COUNTER_PCIE_WRITE "pcie_write_bytes"
