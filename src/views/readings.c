#include "model/readings.h"
#include "views/view.h"

enum {
    TIME,
    SENSOR,
    VALUE,
    UNIT
};

static const struct column reading_columns[] = {
    [TIME] = {"time_ns", COLUMN_TIME, "When it was read"},
    [SENSOR] = {"sensor", COLUMN_TEXT, "Component, and what is measured"},
    [VALUE] = {"value", COLUMN_REAL, "NULL where readings break off; energy is a running total"},
    [UNIT] = {"unit", COLUMN_TEXT, "J, W, MHz, C, %, or `throttled`, which is 1 or 0"},
};

// Rows run through one series after another.
struct reading_cursor {
    const struct series *series;
    uint64_t first_row; // of that series
};

static uint64_t open_readings(void *state, struct model *model)
{
    struct reading_cursor *cursor = state;
    const struct readings *readings = model_readings(model);
    cursor->series = readings->series.items;
    uint64_t count = 0;
    FOR_EACH (series, &readings->series)
        count += series->readings.count;
    return count;
}

static struct reading seek(struct reading_cursor *cursor, uint64_t row)
{
    while (row < cursor->first_row)
        cursor->first_row -= (--cursor->series)->readings.count;
    while (row - cursor->first_row >= cursor->series->readings.count)
        cursor->first_row += (cursor->series++)->readings.count;
    return cursor->series->readings.items[row - cursor->first_row];
}

static struct cell reading_cell(void *state, uint64_t row, size_t column)
{
    struct reading_cursor *cursor = state;
    struct reading reading = seek(cursor, row);
    if (column == TIME)
        return cell_integer(reading.time_ns);
    if (column == VALUE)
        return cell_real(reading.value);
    return cell_text(column == SENSOR ? cursor->series->name : cursor->series->unit);
}

static bool reading_matches(void *state, uint64_t row, const struct filter *filter)
{
    struct reading_cursor *cursor = state;
    struct reading reading = seek(cursor, row);
    return filter_has_span(filter, reading.time_ns, reading.time_ns) &&
           filter_has_name(filter, cursor->series->name);
}

const struct view readings_view = {
    .name = "readings",
    .summary = "Every reading of power, energy, clocks and temperature",
    .columns = reading_columns,
    .column_count = LENGTH(reading_columns),
    .gap_subject = "power",
    .rows = &(const struct row_reader){sizeof(struct reading_cursor), open_readings, NULL,
                                       reading_cell, reading_matches},
};
