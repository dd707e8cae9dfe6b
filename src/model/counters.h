// What each dispatch did on its GPU: its share of the counter samples, and what follows from that.
#pragma once

#include "model/counter_samples.h"

// Why a dispatch's counts are not measured; the worst reason is kept.
enum count_doubt {
    COUNTS_MEASURED,
    COUNTS_PARTLY_SAMPLED,
    COUNTS_SHARE_SAMPLES,
    COUNTS_SHORTER_THAN_INTERVAL,
    COUNTS_OVERLAP,
    COUNTS_SHARE_GPU,
    COUNTS_NOT_SAMPLED, // from here on they are unavailable
    COUNTS_DROWNED,
    COUNTS_NOT_ALIGNED,
    COUNTS_UNTIMED,
    COUNTS_OTHER_DEVICE,
    COUNT_DOUBT_COUNT,
};

struct counted_dispatch {
    const struct device_command *command;
    const struct counted_device *device; // may be NULL
    enum count_doubt doubt;
    double *values; // for each counter, or NaN; NULL without a device
};

struct counted_dispatches {
    const struct counter_samples *samples;
    ARRAY(struct counted_dispatch) all; // every kernel in order, if counters were asked for
    bool were_asked_for;
    const char *refusal; // why no device was sampled, with the remedy; or NULL
    struct arena arena;
};

const struct counted_dispatches *model_counted_dispatches(struct model *model) NEVER_NULL;

const char *count_doubt_source(enum count_doubt doubt);

// With the remedy. NULL where there is no doubt.
const char *counted_reason(const struct counted_dispatches *dispatches, enum count_doubt doubt);
