#include "model/readings.h"
#include "views/view.h"

static const struct column throttling_columns[] = {
    {"sensor", COLUMN_TEXT, "The GPU, and what slowed it: its power limit or heat"},
    {"start_ns", COLUMN_TIME, "The first reading that showed it"},
    {"duration_ns", COLUMN_DURATION, "Until the first that did not"},
};

static void add_spans(const struct series *series, const struct filter *filter, struct table *table)
{
    const struct reading *readings = series->readings.items;
    for (size_t index = 0; index < series->readings.count; index++) {
        if (readings[index].value != 1)
            continue;
        int64_t start_ns = readings[index].time_ns;
        while (index + 1 < series->readings.count && readings[index].value == 1)
            index++;
        if (filter_has_span(filter, start_ns, readings[index].time_ns))
            TABLE_ADD(table, cell_text(series->name), cell_integer(start_ns),
                      cell_integer(readings[index].time_ns - start_ns));
    }
}

static bool fill_throttling(struct model *model, const struct filter *filter, struct table *table,
                            UNUSED struct error *error)
{
    bool is_watched = false;
    FOR_EACH (series, &model_readings(model)->series) {
        if (!series_has_unit(series, UNIT_THROTTLED))
            continue;
        is_watched |= series->readings.count > 0;
        if (filter_has_name(filter, series->name))
            add_spans(series, filter, table);
    }
    if (!is_watched)
        table_note(table, "no sensor watched for throttling: only NVIDIA's GPUs report it");
    return true;
}

const struct view throttling_view = {
    .name = "throttling",
    .summary = "When a GPU was slowed by its power limit or by heat",
    .columns = throttling_columns,
    .column_count = LENGTH(throttling_columns),
    .fill = fill_throttling,
};
