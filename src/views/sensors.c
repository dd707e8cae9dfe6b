#include "model/readings.h"
#include "views/power.h"

#include <math.h>

static const struct column sensor_columns[] = {
    {"sensor", COLUMN_TEXT, "Component, and what is measured"},
    {"unit", COLUMN_TEXT, "J, W, MHz, C, %, or `throttled`, which is 1 or 0"},
    {"readings", COLUMN_COUNT, "How many have a value"},
    {"least", COLUMN_REAL, "The lowest"},
    {"mean", COLUMN_REAL, "Of the readings; none for energy, which only rises"},
    {"greatest", COLUMN_REAL, "The highest"},
    {"interface", COLUMN_TEXT, "What it was read through"},
    {"reason", COLUMN_TEXT, "Why readings are missing", true},
    {"remedy", COLUMN_TEXT, "How to get them", true},
};

static void add_sensor(const struct series *series, const struct filter *filter,
                       struct table *table)
{
    int64_t count = 0;
    double sum = 0;
    double least = NAN;
    double greatest = NAN;
    FOR_EACH (reading, &series->readings) {
        if (isnan(reading->value) || !filter_has_span(filter, reading->time_ns, reading->time_ns))
            continue;
        count++;
        sum += reading->value;
        least = fmin(least, reading->value);
        greatest = fmax(greatest, reading->value);
    }
    // Those that measure power have a gap, which says the same.
    if (series->reason && !series->readings.count && !series_has_unit(series, UNIT_JOULES) &&
        !series_has_unit(series, UNIT_WATTS))
        table_note(table, "%s: %s; %s", series->name, series->reason, series->remedy);
    TABLE_ADD(table, cell_text(series->name), cell_text(series->unit), cell_integer(count),
              cell_real(least),
              cell_real(series_has_unit(series, UNIT_JOULES) ? NAN : sum / (double)count),
              cell_real(greatest), cell_text(series->source), cell_text(series->reason),
              cell_text(series->remedy));
}

static bool fill_sensors(struct model *model, const struct filter *filter, struct table *table,
                         UNUSED struct error *error)
{
    FOR_EACH (series, &model_readings(model)->series)
        if (filter_has_name(filter, series->name))
            add_sensor(series, filter, table);
    return true;
}

const struct view sensors_view = {
    .name = "sensors",
    .summary = "Each sensor's range of values, or why it has none",
    .columns = sensor_columns,
    .column_count = LENGTH(sensor_columns),
    .gap_subject = "power",
    .fill = fill_sensors,
};
