// Turns one sensor's raw values into readings that can be trusted: it takes out an energy counter's
// wraps, and keeps a dead sensor's zeros out of the capture.
#pragma once

#include "capture/writer.h"
#include "sensors/sensor.h"

struct sensor_log {
    const struct sensor *sensor;
    struct capture_writer *writer;
    int64_t id;
    double shown;   // the latest value, in watts for an energy counter; NaN where there is none
    bool is_alive;  // it has given a value that a dead sensor would not
    bool has_fault; // one is told for each sensor
    bool is_open;   // readings have been stored since the last NULL

    bool has_base;
    double base;      // the raw value when it last changed
    int64_t base_ns;  // and the time
    int64_t still_ns; // the longest that it has been seen not to change
    double total_joules;
};

struct sensor_log sensor_log_start(struct capture_writer *writer, int64_t id,
                                   const struct sensor *sensor, const char *source);
void sensor_log_value(struct sensor_log *log, int64_t time_ns, double value);

// Nothing is known from here to the next value.
void sensor_log_break(struct sensor_log *log, int64_t time_ns);

void sensor_log_fault(struct sensor_log *log, const char *reason, const char *remedy);

// Tells why, if it never gave a reading.
void sensor_log_finish(struct sensor_log *log);

// Whether it measures energy or power.
bool sensor_draws(const struct sensor *sensor);

// Long enough for every working energy counter to move.
#define SENSOR_PROOF_NS (250 * INT64_C(1000000))
