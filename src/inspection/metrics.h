// The modelled metrics by name: what a replay counts, and what follows from that.
#pragma once

#include "replay/replay.h"

// The first are enum replay_counter.
enum modelled_metric {
    METRIC_COALESCING = REPLAY_COUNTER_COUNT,
    METRIC_BANK_CONFLICT_SHARE,
    METRIC_LANE_UTILIZATION,
    METRIC_DIVERGENT_SHARE,
    METRIC_INTENSITY,
    METRIC_WORK_ITEMS, // from here on, a line has none
    METRIC_WAVES,
    METRIC_GROUPS,
    MODELLED_METRIC_COUNT,
};

extern const struct metric_kind {
    const char *name;
    const char *unit;
    const char *meaning;
    const char *if_undefined; // why a ratio may have no value
} metric_kinds[MODELLED_METRIC_COUNT];

// Of a line or a dispatch. They are reals because they may be means; NaN where there is none.
struct tally {
    double values[MODELLED_METRIC_COUNT];
};

// Adds what was counted, times a weight. Call tally_derive after the last.
void tally_add(struct tally *sum, const struct tally *tally, double weight);
void tally_derive(struct tally *tally, bool has_banks);

struct tally tally_unknown(void);

// Why a metric of a dispatch that was replayed has no value.
const char *metric_absence(size_t metric, bool has_banks);
