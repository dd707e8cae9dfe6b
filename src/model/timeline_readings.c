#include "capture/sensor_tables.h"
#include "model/levels.h"
#include "model/timeline.h"

static const struct track_kind level_kind = {"readings", SIDE_SENSORS, .has_values = true};
static const struct track_kind throttling_kind = {"markers", SIDE_SENSORS};

struct track_maker {
    struct level_sink sink;
    struct timeline *timeline;
    struct track *track;
};

static void start_track(struct level_sink *sink, const char *component, const char *label,
                        const char *unit)
{
    struct track_maker *maker = (struct track_maker *)sink;
    bool is_mark = strcmp(unit, UNIT_THROTTLED) == 0;
    AUTO_FREE char *name = memory_format("%s.%s", component, label);
    struct track_owner owner = {0, (int64_t)maker->timeline->tracks.count, "Sensors and counters",
                                name, is_mark ? NULL : unit};
    maker->track =
        timeline_add_track(maker->timeline, is_mark ? &throttling_kind : &level_kind, owner);
}

static void add_level(struct level_sink *sink, struct span span, double value)
{
    struct track_maker *maker = (struct track_maker *)sink;
    struct slice slice = {span.start_ns, span.end_ns};
    if (maker->track->kind->has_values)
        slice.value = value;
    else if (value)
        slice.name = timeline_name(maker->timeline, "throttled");
    else
        return;
    track_add(maker->timeline, maker->track, slice);
}

void timeline_add_readings(struct timeline *timeline, struct model *model)
{
    struct track_maker maker = {{start_track, add_level}, timeline};
    levels_visit(model, &maker.sink);
}
