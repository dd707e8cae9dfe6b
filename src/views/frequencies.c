#include "model/readings.h"
#include "views/view.h"

#include <math.h>

#define BAND_MHZ 200
#define BAND_COUNT 100

static const struct column frequency_columns[] = {
    {"sensor", COLUMN_TEXT, "The clock"},
    {"from_megahertz", COLUMN_INTEGER, "The band's lowest frequency"},
    {"below_megahertz", COLUMN_INTEGER, "The next band's"},
    {"time_in_band_ns", COLUMN_DURATION, "Each reading stands for the time until the next"},
    {"time_percent", COLUMN_PERCENT, "Of the time that this clock was read"},
    {"energy_joules", COLUMN_REAL,
     "Used meanwhile by the clock's component, where that has a sensor"},
};

static const struct component *component_of(const struct readings *readings,
                                            const struct series *series)
{
    FOR_EACH (component, &readings->components)
        if (strcmp(component->energy_source->component, series->component) == 0)
            return component;
    return NULL;
}

static void add_bands(const struct series *series, const struct component *component,
                      struct span range, struct table *table)
{
    struct {
        int64_t time_ns;
        struct energy energy;
    } bands[BAND_COUNT] = {0};
    int64_t total_ns = 0;
    FOR_EACH (reading, &series->readings) {
        struct span span = series_span(series, reading, range);
        if (!(reading->value >= 0 && reading->value < BAND_MHZ * BAND_COUNT))
            continue;
        size_t band = (size_t)reading->value / BAND_MHZ;
        bands[band].time_ns += span.end_ns - span.start_ns;
        total_ns += span.end_ns - span.start_ns;
        struct energy energy = component ? component_energy(component, span) : (struct energy){0};
        bands[band].energy.joules += energy.covered_ns ? energy.joules : 0;
        bands[band].energy.covered_ns += energy.covered_ns;
    }
    for (int64_t band = 0; band < BAND_COUNT; band++)
        if (bands[band].time_ns)
            TABLE_ADD(table, cell_text(series->name), cell_integer(band * BAND_MHZ),
                      cell_integer((band + 1) * BAND_MHZ), cell_integer(bands[band].time_ns),
                      cell_ratio(bands[band].time_ns, total_ns, 100),
                      cell_real(bands[band].energy.covered_ns ? bands[band].energy.joules : NAN));
}

static bool fill_frequencies(struct model *model, const struct filter *filter, struct table *table,
                             UNUSED struct error *error)
{
    const struct readings *readings = model_readings(model);
    FOR_EACH (series, &readings->series)
        if (series_has_unit(series, UNIT_MEGAHERTZ) && filter_has_name(filter, series->name))
            add_bands(series, component_of(readings, series),
                      (struct span){filter->from_ns, filter->to_ns}, table);
    return true;
}

const struct view frequencies_view = {
    .name = "frequencies",
    .summary = "Time and energy in each band of clock frequency",
    .columns = frequency_columns,
    .column_count = LENGTH(frequency_columns),
    .gap_subject = "power",
    .fill = fill_frequencies,
};
