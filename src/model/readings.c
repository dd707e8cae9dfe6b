#include "model/readings.h"

#include "capture/scan.h"

#include <math.h>

// Several for each processor of the largest machines.
#define SENSOR_LIMIT 16384

static const char *copy(struct readings *readings, struct scan *scan, size_t column, size_t row)
{
    return arena_copy_text(&readings->texts, scan_text(scan, column, row));
}

static const char *join(struct readings *readings, const char *component, const char *label)
{
    AUTO_FREE char *name = memory_format("%s.%s", component, label);
    return arena_copy_text(&readings->texts, name);
}

// Fills `by_id` with each sensor's index, plus 1.
static void read_sensors(struct capture *capture, struct readings *readings, struct map *by_id)
{
    AUTO(scan_close) struct scan scan = scan_open(capture, &sensors_table);
    while (scan_next(&scan)) {
        for (size_t row = 0; row < scan.row_count; row++) {
            if (readings->series.count == SENSOR_LIMIT)
                return;
            const char *component = copy(readings, &scan, SENSOR_COMPONENT, row);
            struct series series = {
                .name = join(readings, component, scan_text(&scan, SENSOR_LABEL, row)),
                .component = component,
                .unit = copy(readings, &scan, SENSOR_UNIT, row),
                .source = copy(readings, &scan, SENSOR_SOURCE, row),
                .kind = copy(readings, &scan, SENSOR_KIND, row),
                .address = copy(readings, &scan, SENSOR_ADDRESS, row),
                .overlap = copy(readings, &scan, SENSOR_OVERLAP, row),
            };
            array_push(&readings->series, series);
            *map_insert(by_id, scan_integer(&scan, SENSOR_ID, row)) = readings->series.count;
        }
    }
}

static struct series *find(struct readings *readings, const struct map *by_id, int64_t id)
{
    const uint64_t *number = map_find(by_id, id);
    return number ? &readings->series.items[*number - 1] : NULL;
}

static void read_faults(struct capture *capture, struct readings *readings, const struct map *by_id)
{
    AUTO(scan_close) struct scan scan = scan_open(capture, &sensor_faults_table);
    while (scan_next(&scan)) {
        for (size_t row = 0; row < scan.row_count; row++) {
            struct series *series =
                find(readings, by_id, scan_integer(&scan, SENSOR_FAULT_SENSOR, row));
            if (series) {
                series->reason = copy(readings, &scan, SENSOR_FAULT_REASON, row);
                series->remedy = copy(readings, &scan, SENSOR_FAULT_REMEDY, row);
            }
        }
    }
}

// Nothing is known between two stretches that --keep-last saved.
static void break_if_unsaved(const struct run *run, struct series *series, int64_t time_ns)
{
    struct reading last = series->readings.items[series->readings.count - 1];
    int64_t middle_ns = last.time_ns + (time_ns - last.time_ns) / 2;
    if (!isnan(last.value) && !run_recorded_ns(run, &(struct filter){middle_ns, middle_ns + 1}))
        array_push(&series->readings, (struct reading){last.time_ns + 1, NAN});
}

static void read_values(struct model *model, struct readings *readings, const struct map *by_id)
{
    const struct run *run = model_run(model);
    bool keeps_last = run_keeps_last(run);
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &readings_table);
    while (scan_next(&scan)) {
        for (size_t row = 0; row < scan.row_count; row++) {
            struct series *series = find(readings, by_id, scan_integer(&scan, READING_SENSOR, row));
            int64_t time_ns = time_bounded(scan_integer(&scan, READING_TIME, row));
            double value = scan_real(&scan, READING_VALUE, row);
            if (!series || time_ns == NULL_INTEGER)
                continue;
            if (keeps_last && series->readings.count)
                break_if_unsaved(run, series, time_ns);
            size_t count = series->readings.count;
            if (count) // a break and the reading after it may share a moment
                time_ns = GREATER(time_ns, series->readings.items[count - 1].time_ns + 1);
            array_push(&series->readings, (struct reading){time_ns, isfinite(value) ? value : NAN});
        }
    }
}

static struct series derive_power(struct readings *readings, const struct series *energy)
{
    struct series power = *energy;
    power.name = join(readings, energy->component, "power");
    power.unit = UNIT_WATTS;
    memset(&power.readings, 0, sizeof power.readings);
    for (size_t index = 1; index < energy->readings.count; index++) {
        struct reading before = energy->readings.items[index - 1];
        struct reading after = energy->readings.items[index];
        int64_t duration_ns = after.time_ns - before.time_ns;
        double watts = (after.value - before.value) * 1e9 / (double)duration_ns;
        if (!isnan(before.value))
            array_push(&power.readings, (struct reading){after.time_ns - duration_ns / 2, watts});
    }
    return power;
}

static int compare_series(const void *first_item, const void *second_item)
{
    const struct series *first = first_item;
    const struct series *second = second_item;
    int order = strverscmp(first->component, second->component);
    return order ? order : strverscmp(first->name, second->name);
}

// Of the series from `first` on that belong to its component; one with readings where there is one.
static const struct series *find_unit(const struct readings *readings, size_t first,
                                      const char *unit, size_t *end)
{
    const struct series *all = readings->series.items;
    const struct series *found = NULL;
    for (*end = first;
         *end < readings->series.count && !strcmp(all[*end].component, all[first].component);
         ++*end)
        if (series_has_unit(&all[*end], unit) && (!found || !found->readings.count))
            found = &all[*end];
    return found;
}

static void add_derived_power(struct readings *readings)
{
    array_sort(&readings->series, compare_series);
    AUTO(array_free) ARRAY(struct series) derived = {0};
    for (size_t first = 0, end; first < readings->series.count; first = end) {
        const struct series *energy = find_unit(readings, first, UNIT_JOULES, &end);
        if (energy && !find_unit(readings, first, UNIT_WATTS, &end))
            array_push(&derived, derive_power(readings, energy));
    }
    FOR_EACH (series, &derived)
        array_push(&readings->series, *series);
    array_sort(&readings->series, compare_series);
}

static void add_steps(struct component *component)
{
    const struct series *series = component->energy_source;
    struct energy_step step = {0};
    for (size_t index = 1; index < series->readings.count; index++) {
        struct reading before = series->readings.items[index - 1];
        struct reading after = series->readings.items[index];
        int64_t duration_ns = after.time_ns - before.time_ns;
        step.span = (struct span){before.time_ns, after.time_ns};
        step.joules = series_has_unit(series, UNIT_JOULES)
                          ? after.value - before.value
                          : (before.value + after.value) / 2 * (double)duration_ns / 1e9;
        if (!(step.joules >= 0))
            continue;
        array_push(&component->steps, step);
        step.joules_before += step.joules;
        step.covered_before_ns += duration_ns;
    }
}

static void build(struct model *model, void *part)
{
    struct readings *readings = part;
    AUTO(map_free) struct map by_id = {0};
    read_sensors(model->capture, readings, &by_id);
    read_faults(model->capture, readings, &by_id);
    read_values(model, readings, &by_id);
    add_derived_power(readings);
    for (size_t first = 0, end; first < readings->series.count; first = end) {
        const struct series *energy = find_unit(readings, first, UNIT_JOULES, &end);
        const struct series *power = find_unit(readings, first, UNIT_WATTS, &end);
        if (!power)
            continue;
        bool has_counter = energy && (energy->readings.count || !power->readings.count);
        add_steps(array_push(&readings->components,
                             (struct component){has_counter ? energy : power, power}));
    }
}

static void free_readings(void *part)
{
    struct readings *readings = part;
    FOR_EACH (series, &readings->series)
        array_free(&series->readings);
    FOR_EACH (component, &readings->components)
        array_free(&component->steps);
    array_free(&readings->series);
    array_free(&readings->components);
    arena_free(&readings->texts);
}

const struct readings *model_readings(struct model *model)
{
    static const struct model_part part = {sizeof(struct readings), build, free_readings};
    return model_get(model, &part);
}

struct span series_span(const struct series *series, const struct reading *reading,
                        struct span range)
{
    bool is_last = reading + 1 == series->readings.items + series->readings.count;
    int64_t end_ns = is_last || isnan(reading->value) ? reading->time_ns : reading[1].time_ns;
    int64_t start_ns = GREATER(reading->time_ns, range.start_ns);
    end_ns = LESSER(end_ns, range.end_ns);
    return (struct span){start_ns, GREATER(start_ns, end_ns)};
}

const struct energy_step *component_step_at(const struct component *component, int64_t time_ns)
{
    size_t low = 0;
    for (size_t high = component->steps.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (component->steps.items[middle].span.end_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return low ? component->steps.items + low : component->steps.items;
}

static struct energy energy_until(const struct component *component, int64_t time_ns)
{
    const struct energy_step *step = component_step_at(component, time_ns);
    step -= step == component->steps.items + component->steps.count;
    int64_t within_ns = span_overlap_ns(step->span, (struct span){step->span.start_ns, time_ns});
    return (struct energy){step->joules_before + energy_step_watts(step) * (double)within_ns / 1e9,
                           step->covered_before_ns + within_ns};
}

struct energy component_energy(const struct component *component, struct span span)
{
    if (!component->steps.count)
        return (struct energy){NAN};
    struct energy before = energy_until(component, span.start_ns);
    struct energy after = energy_until(component, span.end_ns);
    if (after.covered_ns <= before.covered_ns)
        return (struct energy){NAN};
    return (struct energy){after.joules - before.joules, after.covered_ns - before.covered_ns};
}
