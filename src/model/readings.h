// Sensors and their readings, and the energy of the components that they measure.
#pragma once

#include "capture/sensor_tables.h"
#include "model/run.h"

struct reading {
    int64_t time_ns;
    double value; // NaN: nothing is known from here to the next
};

// The texts are as in capture/sensor_tables.h. A component with an energy counter and no power
// sensor gets a power series made from that counter.
struct series {
    const char *name;
    const char *component;
    const char *unit;
    const char *source;
    const char *kind;
    const char *address;
    const char *overlap;
    const char *reason; // why it lacks some or all readings; or NULL, like `remedy`
    const char *remedy;
    ARRAY(struct reading) readings; // at rising times
};

struct energy_step {
    struct span span; // never empty
    double joules;
    double joules_before; // in the steps before it
    int64_t covered_before_ns;
};

struct component {
    const struct series *energy_source; // its counter where that works, else its power sensor
    const struct series *power;
    ARRAY(struct energy_step) steps; // in order and apart; none where it was not measured
};

struct readings {
    ARRAY(struct series) series; // by component
    ARRAY(struct component) components;
    struct arena texts;
};

const struct readings *model_readings(struct model *model) NEVER_NULL;

static inline bool series_has_unit(const struct series *series, const char *unit)
{
    return strcmp(series->unit, unit) == 0;
}

// The part of `range` for which a reading stands: up to the next one. Empty for a NaN and the last.
struct span series_span(const struct series *series, const struct reading *reading,
                        struct span range);

// Whether its energy may be added to that of the others that say so.
static inline bool component_is_additive(const struct component *component)
{
    return !*component->energy_source->overlap;
}

struct energy {
    double joules;      // NaN where no time is covered
    int64_t covered_ns; // the part of the span that has readings
};

// Within a step, power is taken as level.
struct energy component_energy(const struct component *component, struct span span);

// The first step that ends after this time, or the end of the steps.
const struct energy_step *component_step_at(const struct component *component, int64_t time_ns);

static inline double energy_step_watts(const struct energy_step *step)
{
    return step->joules * 1e9 / (double)(step->span.end_ns - step->span.start_ns);
}
