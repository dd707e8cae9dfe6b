// Everything that has a level over time, for whatever draws it: sensors, and rates of GPU counters.
#pragma once

#include "model/run.h"

// A consumer embeds this as its first member.
struct level_sink {
    // Series come by component. One is started only if it has a level.
    void (*start)(struct level_sink *sink, const char *component, const char *label,
                  const char *unit);
    // In the order of time. The value is finite.
    void (*add)(struct level_sink *sink, struct span span, double value);
};

void levels_visit(struct model *model, struct level_sink *sink);
