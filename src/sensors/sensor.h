// A sensor source finds the sensors of one interface and says how to read each. It only reads:
// nothing here changes a clock, a limit or any other setting.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "capture/sensor_tables.h"

struct sensor {
    // As in capture/sensor_tables.h. The last three may be NULL.
    const char *component;
    const char *label;
    const char *unit;
    const char *kind;
    const char *address;
    const char *overlap;

    // Gives NaN where it has no value yet, as a rate has none at its first reading.
    bool (*read)(const struct sensor *sensor, double *value, struct error *error);
    void *handle; // the source's own, like `argument`
    int argument;
    double scale;       // from the interface's unit to ours
    double wrap_joules; // where an energy counter starts over; 0 if it never does
    bool may_rest;      // an energy counter of a part that can be switched off
};

struct sensor_set {
    ARRAY(struct sensor) sensors;
    ARRAY(struct error) refusals; // what is there but cannot be read, and why
    struct arena arena;           // for the sensors' texts and handles
};

struct sensor_source {
    const char *name;
    void (*open)(struct sensor_set *set);  // adds nothing where the machine lacks the interface
    void (*close)(struct sensor_set *set); // may be NULL
};

// One file each.
extern const struct sensor_source rapl_source, hwmon_source, thermal_source, cpufreq_source,
    cpuidle_source, battery_source, nvml_source, nvml_gpm_source;

// The same counters as powercap's, for where that is missing or refused.
void rapl_perf_open(struct sensor_set *set);
void rapl_perf_close(struct sensor_set *set);

// Names a RAPL domain (package, core, uncore, dram or psys) and says what it overlaps.
struct sensor rapl_describe(struct sensor_set *set, const char *domain, const char *package);

// Text that lasts as long as the set.
char *sensor_text(struct sensor_set *set, const char *format, ...) PRINTF_LIKE(2);

#define SENSOR_OVERLAP_MACHINE "covers the whole machine"
