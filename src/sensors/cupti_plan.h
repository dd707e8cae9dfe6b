// Which of a chip's counters to sample, and in how many passes. It touches no counter itself.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "capture/sensor_tables.h"
#include "sensors/counters.h"
#include "sensors/cupti_library.h"

struct cupti_metric {
    const char *name;
    const char *hardware_name;
    const char *unit;
    const char *meaning;
    double scale;  // 0 for 1
    bool is_level; // not a count
};

// Those that are sampled unless the user names others.
extern const struct cupti_metric cupti_usual_metrics[];
extern const size_t cupti_usual_count;

// Counters that the hardware can sample together. These come first in each.
enum {
    SLOT_BUSY_CYCLES,
    SLOT_ELAPSED_CYCLES,
    SLOT_SWITCH_CYCLES,
    SHARED_SLOT_COUNT
};

struct cupti_pass {
    size_t count;
    struct cupti_metric metrics[COUNTER_SLOT_LIMIT];
    const char *hardware_names[COUNTER_SLOT_LIMIT];
    struct buffer image;
};

struct cupti_plan {
    const char *chip;
    struct buffer availability;
    void *host; // evaluates samples, and describes metrics
    ARRAY(struct cupti_pass) passes;
    ARRAY(const char *) missing; // of the usual set, those that this chip lacks
    struct arena arena;
};

// Free the plan either way.
bool cupti_plan_open(struct cupti_plan *plan, size_t device, struct error *error);
void cupti_plan_free(struct cupti_plan *plan);

bool cupti_plan_choose(struct cupti_plan *plan, const struct counter_settings *settings,
                       struct error *error);
void cupti_plan_list(struct cupti_plan *plan, struct table *table, bool has_all);
