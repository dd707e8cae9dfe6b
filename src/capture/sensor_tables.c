#include "capture/sensor_tables.h"

// clang-format off
DEFINE_STORED_TABLE(sensors_table, "sensors",
    [SENSOR_ID] = {"id", STORED_SEQUENCE},
    [SENSOR_COMPONENT] = {"component", STORED_BYTES},
    [SENSOR_LABEL] = {"label", STORED_BYTES},
    [SENSOR_UNIT] = {"unit", STORED_BYTES},
    [SENSOR_SOURCE] = {"source", STORED_BYTES},
    [SENSOR_KIND] = {"kind", STORED_BYTES},
    [SENSOR_ADDRESS] = {"address", STORED_BYTES},
    [SENSOR_OVERLAP] = {"overlap", STORED_BYTES});

DEFINE_STORED_TABLE(readings_table, "readings",
    [READING_TIME] = {"time_ns", STORED_SEQUENCE, ROLE_TIME},
    [READING_SENSOR] = {"sensor", STORED_SEQUENCE},
    [READING_VALUE] = {"value", STORED_REAL});

DEFINE_STORED_TABLE(sensor_faults_table, "sensor_faults",
    [SENSOR_FAULT_SENSOR] = {"sensor", STORED_INTEGER},
    [SENSOR_FAULT_REASON] = {"reason", STORED_BYTES},
    [SENSOR_FAULT_REMEDY] = {"remedy", STORED_BYTES});

DEFINE_STORED_TABLE(counter_devices_table, "counter_devices",
    [COUNTER_DEVICE_ID] = {"id", STORED_INTEGER},
    [COUNTER_DEVICE_NAME] = {"name", STORED_BYTES},
    [COUNTER_DEVICE_ADDRESS] = {"address", STORED_BYTES},
    [COUNTER_DEVICE_INTERVAL] = {"interval_ns", STORED_INTEGER},
    [COUNTER_DEVICE_UNITS] = {"compute_units", STORED_INTEGER},
    [COUNTER_DEVICE_WARPS_PER_UNIT] = {"warps_per_unit", STORED_INTEGER},
    [COUNTER_DEVICE_PEAK_BANDWIDTH] = {"peak_bytes_per_second", STORED_INTEGER});

DEFINE_STORED_TABLE(counter_slots_table, "counter_slots",
    [COUNTER_SLOT_DEVICE] = {"device", STORED_INTEGER},
    [COUNTER_SLOT_PASS] = {"pass", STORED_INTEGER},
    [COUNTER_SLOT_INDEX] = {"slot", STORED_INTEGER},
    [COUNTER_SLOT_NAME] = {"name", STORED_BYTES},
    [COUNTER_SLOT_HARDWARE_NAME] = {"hardware_name", STORED_BYTES},
    [COUNTER_SLOT_UNIT] = {"unit", STORED_BYTES},
    [COUNTER_SLOT_IS_ADDITIVE] = {"is_additive", STORED_INTEGER});

#define VALUE(slot) [COUNTER_SAMPLE_VALUES + (slot)] = {"value_" #slot, STORED_REAL}

DEFINE_STORED_TABLE(counter_samples_table, "counter_samples",
    [COUNTER_SAMPLE_DEVICE] = {"device", STORED_INTEGER},
    [COUNTER_SAMPLE_PASS] = {"pass", STORED_INTEGER},
    [COUNTER_SAMPLE_START] = {"start_ns", STORED_SEQUENCE, ROLE_TIME},
    [COUNTER_SAMPLE_DURATION] = {"duration_ns", STORED_INTEGER, ROLE_DURATION},
    [COUNTER_SAMPLE_DEVICE_START] = {"device_start_ns", STORED_SEQUENCE},
    VALUE(0), VALUE(1), VALUE(2), VALUE(3), VALUE(4), VALUE(5), VALUE(6), VALUE(7),
    VALUE(8), VALUE(9), VALUE(10), VALUE(11), VALUE(12), VALUE(13), VALUE(14), VALUE(15),
    VALUE(16), VALUE(17), VALUE(18), VALUE(19), VALUE(20), VALUE(21), VALUE(22), VALUE(23));
// clang-format on

_Static_assert(LENGTH(counter_samples_table_columns) == COUNTER_SAMPLE_VALUES + COUNTER_SLOT_LIMIT,
               "a column for each slot");
