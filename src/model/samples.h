// CPU samples and their events.
#pragma once

#include "capture/scan.h"
#include "model/amounts.h"
#include "model/filter.h"
#include "model/stacks.h"

struct sampled_event {
    const char *name;
    bool is_time;   // weights are nanoseconds
    int64_t period; // NULL where it varies
    bool includes_kernel;
    int64_t sample_count;
    int64_t count; // the counter's own total, scaled; NULL where the capture has none
    double scale;  // above 1 where events took turns on the hardware
};

struct sampled_events {
    ARRAY(struct sampled_event) all; // by id; item 0 takes the samples of no known event
    struct arena names;
};

const struct sampled_events *model_sampled_events(struct model *model) NEVER_NULL;

// The event that the filter names; without a name, the first that has samples, or 0. Fails, and
// lists the capture's events, where there is no such one.
bool samples_choose_event(struct model *model, const struct filter *filter, uint32_t *event,
                          struct error *error);

// Some samples, and how much of their event they stand for.
struct share {
    int64_t samples;
    int64_t weight;
};

static inline void share_add(struct share *total, struct share part)
{
    total->samples += part.samples;
    total->weight = LESSER(total->weight + part.weight, TIME_LIMIT_NS);
}

// For qsort: the heavier first.
static inline int share_compare(struct share first, struct share second)
{
    return COMPARE(second.weight, first.weight) ?: COMPARE(second.samples, first.samples);
}

static inline struct cell share_percent(struct share part, struct share whole)
{
    return cell_ratio(part.weight, whole.weight, 100);
}

#define ANY_EVENT UINT32_MAX

// The samples of one event, or of ANY_EVENT, in the filter's range and threads:
//     AUTO(sample_scan_close) struct sample_scan samples = sample_scan_open(model, filter, event);
//     while (sample_scan_next(&samples)) ...
struct sample_scan {
    uint32_t event;
    uint32_t stack; // valid in model_stacks
    struct share share;

    const struct filter *filter;
    const struct sampled_events *events;
    uint32_t wanted_event;
    size_t stack_count;
    size_t row;
    struct scan scan;
};

struct sample_scan sample_scan_open(struct model *model, const struct filter *filter,
                                    uint32_t event);
void sample_scan_close(struct sample_scan *samples);
bool sample_scan_next(struct sample_scan *samples);

// Any other column of the current sample, such as SAMPLE_TIME or SAMPLE_TID, as it is stored.
static inline int64_t sample_value(struct sample_scan *samples, size_t column)
{
    return scan_integer(&samples->scan, column, samples->row);
}

static inline uint32_t sampled_event_checked(const struct sampled_events *events, int64_t id)
{
    return index_below(id, events->all.count);
}

// A stored weight, bounded and scaled.
int64_t sampled_event_weight(const struct sampled_event *event, int64_t stored_weight);
