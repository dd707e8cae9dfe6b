// The stored tables of power sensors and of a GPU's hardware counters.
#pragma once

#include "capture/schema.h"

// A sensor's name is COMPONENT.LABEL, as in gpu0.power. Its unit says what it measures.
enum {
    SENSOR_ID,
    SENSOR_COMPONENT,
    SENSOR_LABEL,
    SENSOR_UNIT,
    SENSOR_SOURCE,  // the interface that it was read through
    SENSOR_KIND,    // of the component: cpu, gpu, or empty
    SENSOR_ADDRESS, // a GPU's PCI address
    SENSOR_OVERLAP, // why its energy must not be added to the others'; empty where it may be
};
extern const struct stored_table sensors_table;

#define UNIT_JOULES "J" // a total that rises from 0, with the counter's wraps taken out
#define UNIT_WATTS "W"
#define UNIT_MEGAHERTZ "MHz"
#define UNIT_CELSIUS "C"
#define UNIT_PERCENT "%"
#define UNIT_THROTTLED "throttled" // 1 or 0

// In time order for each sensor. After a NULL value nothing is known until the next reading.
enum {
    READING_TIME,
    READING_SENSOR,
    READING_VALUE
};
extern const struct stored_table readings_table;

// Why a sensor has no readings, or lacks some. Those that cost a report something are gaps too.
enum {
    SENSOR_FAULT_SENSOR,
    SENSOR_FAULT_REASON,
    SENSOR_FAULT_REMEDY
};
extern const struct stored_table sensor_faults_table;

// A GPU whose counters were sampled. A peak is what all its units can do in one cycle or second.
enum {
    COUNTER_DEVICE_ID,
    COUNTER_DEVICE_NAME,
    COUNTER_DEVICE_ADDRESS,
    COUNTER_DEVICE_INTERVAL,
    COUNTER_DEVICE_UNITS,          // multiprocessors
    COUNTER_DEVICE_WARPS_PER_UNIT, // that can be resident
    COUNTER_DEVICE_PEAK_BANDWIDTH, // of its memory, in bytes a second
};
extern const struct stored_table counter_devices_table;

// Which counter each value of a sample holds. A device samples one pass at a time.
enum {
    COUNTER_SLOT_DEVICE,
    COUNTER_SLOT_PASS,
    COUNTER_SLOT_INDEX,
    COUNTER_SLOT_NAME,
    COUNTER_SLOT_HARDWARE_NAME,
    COUNTER_SLOT_UNIT,
    COUNTER_SLOT_IS_ADDITIVE, // a count; otherwise a level, which is averaged over time
};
extern const struct stored_table counter_slots_table;

#define COUNTER_SLOT_LIMIT 24

// In time order for each device. Runs of idle samples are merged into longer ones.
enum {
    COUNTER_SAMPLE_DEVICE,
    COUNTER_SAMPLE_PASS,
    COUNTER_SAMPLE_START, // to within a millisecond or so; the model aligns it with the kernels
    COUNTER_SAMPLE_DURATION,
    COUNTER_SAMPLE_DEVICE_START, // on the sampler's own clock
    COUNTER_SAMPLE_VALUES,       // COUNTER_SLOT_LIMIT columns
};
extern const struct stored_table counter_samples_table;
