#include "model/levels.h"

#include "model/readings.h"

#include <math.h>

static void visit_series(const struct series *series, struct level_sink *sink)
{
    bool is_started = false;
    FOR_EACH (reading, &series->readings) {
        struct span span = series_span(series, reading, (struct span){0, TIME_LIMIT_NS});
        if (span.end_ns == span.start_ns || !isfinite(reading->value))
            continue;
        if (!is_started)
            sink->start(sink, series->component, series->name + strlen(series->component) + 1,
                        series->unit);
        is_started = true;
        sink->add(sink, span, reading->value);
    }
}

void levels_visit(struct model *model, struct level_sink *sink)
{
    FOR_EACH (series, &model_readings(model)->series)
        if (!series_has_unit(series, UNIT_JOULES))
            visit_series(series, sink);
}
