#include "views/power.h"

#include "model/readings.h"
#include "views/overview.h"

#include <math.h>

static const struct column power_columns[] = {
    {"component", COLUMN_TEXT, "A part of the machine, or the total of those that do not overlap"},
    {"energy_joules", COLUMN_REAL, "Joules, used by everything that ran on it"},
    {"mean_watts", COLUMN_REAL, "Watts, over the measured time"},
    {"peak_watts", COLUMN_REAL, "The highest reading"},
    {"measured_ns", COLUMN_DURATION, "The time that the readings cover"},
    {"source", COLUMN_TEXT, "measured by an energy counter, or estimated from power readings"},
    {"overlap", COLUMN_TEXT, "Why it is left out of the total"},
    {"reason", COLUMN_TEXT, "Why readings are missing", true},
    {"remedy", COLUMN_TEXT, "How to get them", true},
};

static double peak_watts(const struct component *component, struct span range)
{
    double peak = NAN;
    FOR_EACH (reading, &component->power->readings)
        if (reading->time_ns >= range.start_ns && reading->time_ns <= range.end_ns)
            peak = fmax(peak, reading->value);
    return peak;
}

struct total {
    size_t count;
    double joules;
    double mean_watts;
    double peak_watts; // only of a single component: several need not peak together
    int64_t covered_ns;
    bool is_estimated;
    bool is_partial;
};

static void add_component(const struct component *component, struct span range, struct total *total,
                          struct table *table)
{
    const struct series *series = component->energy_source;
    struct energy energy = component_energy(component, range);
    bool is_known = energy.covered_ns > 0;
    bool is_measured = series_has_unit(series, UNIT_JOULES);
    double mean = energy.joules * 1e9 / (double)energy.covered_ns;
    double peak = is_known ? fmax(peak_watts(component, range), mean) : NAN;
    const char *reason = series->reason || is_known ? series->reason : "no readings in this range";
    TABLE_ADD(table, cell_text(series->component), cell_real(energy.joules), cell_real(mean),
              cell_real(peak), is_known ? cell_integer(energy.covered_ns) : cell_null(),
              cell_text(!is_known     ? "unavailable"
                        : is_measured ? "measured"
                                      : "estimated"),
              cell_text(*series->overlap ? series->overlap : NULL), cell_text(reason),
              cell_text(series->remedy));
    if (!component_is_additive(component))
        return;
    total->is_partial |= !is_known;
    if (!is_known)
        return;
    total->peak_watts = total->count++ ? NAN : peak;
    total->joules += energy.joules;
    total->mean_watts += mean;
    total->covered_ns = GREATER(total->covered_ns, energy.covered_ns);
    total->is_estimated |= !is_measured;
}

static void add_total(const struct total *total, struct table *table)
{
    if (!total->count) {
        TABLE_ADD(table, cell_text("total"), cell_null(), cell_null(), cell_null(), cell_null(),
                  cell_text("unavailable"), cell_null(),
                  cell_text("no component that can be added up was measured"),
                  cell_text("see `hetscope report gaps`"));
        return;
    }
    TABLE_ADD(table, cell_text("total"), cell_real(total->joules), cell_real(total->mean_watts),
              cell_real(total->peak_watts), cell_integer(total->covered_ns),
              cell_text(total->is_estimated ? "estimated" : "measured"), cell_null(),
              cell_text(total->is_partial ? "it lacks the unavailable components" : NULL),
              cell_null());
}

static bool fill_power(struct model *model, const struct filter *filter, struct table *table,
                       UNUSED struct error *error)
{
    struct total total = {0};
    FOR_EACH (component, &model_readings(model)->components)
        if (filter_has_name(filter, component->energy_source->component))
            add_component(component, (struct span){filter->from_ns, filter->to_ns}, &total, table);
    add_total(&total, table);
    return true;
}

void overview_add_energy(struct overview *overview)
{
    AUTO(buffer_free) struct buffer text = {0};
    size_t count = 0;
    FOR_EACH (component, &model_readings(overview->model)->components) {
        struct energy energy = component_energy(
            component, (struct span){overview->filter->from_ns, overview->filter->to_ns});
        if (energy.covered_ns && component_is_additive(component) &&
            count++ < OVERVIEW_ROWS_PER_SECTION)
            buffer_format(&text, "%s%s %.1f J at %.0f W", text.size ? ", " : "",
                          component->energy_source->component, energy.joules,
                          energy.joules * 1e9 / (double)energy.covered_ns);
    }
    if (count > OVERVIEW_ROWS_PER_SECTION)
        buffer_append_text(&text, ", and more");
    if (count)
        overview_add(overview, (struct overview_row){text.data});
}

const struct view power_view = {
    .name = "power",
    .summary = "Energy, and mean and peak power, by component",
    .columns = power_columns,
    .column_count = LENGTH(power_columns),
    .gap_subject = "power",
    .fill = fill_power,
};
