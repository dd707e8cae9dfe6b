#include "model/timeline.h"

#include "model/readings.h"

static const struct track_kind reading_tracks = {"readings", SIDE_SENSORS, .has_values = true};

void timeline_add_readings(struct timeline *timeline, struct model *model)
{
    const struct readings *readings = model_readings(model);
    FOR_EACH (series, &readings->series) {
        // An energy counter only climbs; its component has a power series that shows the same.
        if (series->readings.count < 2 || series_has_unit(series, "J"))
            continue;
        struct track_owner owner = {0, series - readings->series.items, "Sensors and counters",
                                    series->name, series->unit};
        struct track *track = timeline_add_track(timeline, &reading_tracks, owner);
        FOR_EACH (reading, &series->readings) {
            struct span span = series_span(series, reading, (struct span){0, timeline->end_ns});
            if (span.end_ns > span.start_ns)
                track_add(timeline, track,
                          (struct slice){span.start_ns, span.end_ns, .value = reading->value});
        }
    }
}
