// Aligns the clock of a GPU's counter samples with the capture's, by finding the offset at which
// the samples that show work lie under the kernels.
#pragma once

#include "model/spans.h"

struct tick {
    int64_t start_ns;        // from 0 to TIME_LIMIT_NS
    int64_t device_start_ns; // any value
    int32_t duration_ns;     // above 0
    float busy;              // the share of it in which some multiprocessor had work
    uint32_t row;            // in the stored table
    uint8_t pass;
};

typedef ARRAY(struct tick) tick_list;

// Moves the ticks, and leaves them in order. The kernels are a merged list.
void counter_clock_align(tick_list *ticks, const span_list *kernels, int64_t interval_ns);

static inline struct span tick_span(const struct tick *tick)
{
    return (struct span){tick->start_ns, tick->start_ns + tick->duration_ns};
}
