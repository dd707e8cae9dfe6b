#include "sensors/sensor_log.h"

#include "base/clock.h"
#include "capture/run_tables.h"

#include <math.h>

#define FROZEN_NS (2 * NS_PER_SECOND)
#define DEAD_REMEDY "a virtual machine hides such sensors: measure on the host"

static bool counts_energy(const struct sensor *sensor)
{
    return strcmp(sensor->unit, UNIT_JOULES) == 0;
}

bool sensor_draws(const struct sensor *sensor)
{
    return counts_energy(sensor) || strcmp(sensor->unit, UNIT_WATTS) == 0;
}

struct sensor_log sensor_log_start(struct capture_writer *writer, int64_t id,
                                   const struct sensor *sensor, const char *source)
{
    const char *kind = sensor->kind ? sensor->kind : "";
    const char *address = sensor->address ? sensor->address : "";
    const char *overlap = sensor->overlap ? sensor->overlap : "";
    CAPTURE_APPEND(writer, &sensors_table, {id}, {STORED_TEXT(sensor->component)},
                   {STORED_TEXT(sensor->label)}, {STORED_TEXT(sensor->unit)}, {STORED_TEXT(source)},
                   {STORED_TEXT(kind)}, {STORED_TEXT(address)}, {STORED_TEXT(overlap)});
    return (struct sensor_log){sensor, writer, id, .shown = NAN};
}

static void store(struct sensor_log *log, int64_t time_ns, double value)
{
    CAPTURE_APPEND(log->writer, &readings_table, {time_ns}, {log->id}, {.real = value});
    log->is_open = !isnan(value);
    log->is_alive |= log->is_open;
}

void sensor_log_break(struct sensor_log *log, int64_t time_ns)
{
    if (log->is_open)
        store(log, time_ns, NAN);
    log->has_base = false;
    log->shown = NAN;
}

static bool store_fault(struct sensor_log *log, const char *reason, const char *remedy)
{
    if (log->has_fault)
        return false;
    CAPTURE_APPEND(log->writer, &sensor_faults_table, {log->id}, {STORED_TEXT(reason)},
                   {STORED_TEXT(remedy)});
    return log->has_fault = true;
}

void sensor_log_fault(struct sensor_log *log, const char *reason, const char *remedy)
{
    // Most machines list a thermometer or a clock that never answers; no report needs to say so.
    if (!store_fault(log, reason, remedy) || (!log->is_alive && !sensor_draws(log->sensor)))
        return;
    AUTO_FREE char *named =
        memory_format("%s.%s: %s", log->sensor->component, log->sensor->label, reason);
    capture_add_gap(log->writer, "power", named, remedy, NULL_INTEGER);
}

// One gap serves all the sensors.
static void tell_too_short(struct sensor_log *log)
{
    static const char reason[] = "the recording was too short for some power sensors to move";
    static const char remedy[] = "measure for a second or more";
    if (store_fault(log, reason, remedy))
        capture_add_gap(log->writer, "power", reason, remedy, NULL_INTEGER);
}

static void set_base(struct sensor_log *log, int64_t time_ns, double value)
{
    log->has_base = true;
    log->base = value;
    log->base_ns = time_ns;
}

// A counter may move less often than it is read, so only its changes are readings.
static void log_energy(struct sensor_log *log, int64_t time_ns, double value)
{
    double joules = value - log->base;
    if (joules < -log->sensor->wrap_joules / 2)
        joules += log->sensor->wrap_joules;
    if (joules < 0) {
        sensor_log_fault(log, "its counter was reset, so some energy is missing",
                         "do not suspend the machine or reload the driver while measuring");
        sensor_log_break(log, time_ns);
        set_base(log, time_ns, value);
    } else if (joules > 0 || (log->is_alive && log->sensor->may_rest)) {
        if (!log->is_open)
            store(log, log->base_ns, log->total_joules);
        log->total_joules += joules;
        log->shown = joules * NS_PER_SECOND / (double)(time_ns - log->base_ns);
        store(log, time_ns, log->total_joules);
        set_base(log, time_ns, value);
    } else if (log->is_alive && time_ns - log->base_ns > FROZEN_NS) {
        sensor_log_fault(log, "its counter stopped moving", "check that the device is awake");
        sensor_log_break(log, time_ns);
    }
}

void sensor_log_value(struct sensor_log *log, int64_t time_ns, double value)
{
    if (isnan(value))
        return;
    if (!log->has_base)
        set_base(log, time_ns, value);
    log->still_ns = GREATER(log->still_ns, time_ns - log->base_ns);
    if (counts_energy(log->sensor)) {
        if (time_ns > log->base_ns)
            log_energy(log, time_ns, value);
    } else if (value != 0 || log->is_alive || !sensor_draws(log->sensor)) {
        log->shown = value;
        store(log, time_ns, value);
    }
}

void sensor_log_finish(struct sensor_log *log)
{
    if (log->is_alive || !sensor_draws(log->sensor))
        return;
    if (log->still_ns < SENSOR_PROOF_NS)
        tell_too_short(log);
    else if (log->sensor->may_rest)
        sensor_log_fault(log, "it never moved: that part is switched off, or the sensor is dead",
                         "give that part some work");
    else
        sensor_log_fault(log, "the sensor is dead: it opens, but never moves", DEAD_REMEDY);
}
