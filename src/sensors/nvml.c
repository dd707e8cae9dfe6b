// Power, clocks, temperature and throttling of NVIDIA's GPUs.
#include "sensors/nvml_library.h"

enum {
    CLOCK_OF_MULTIPROCESSORS = 1,
    CLOCK_OF_MEMORY = 2,
    FIELD_INSTANT_POWER = 186,
    THROTTLED_BY_POWER = 0x4 | 0x80, // the cap, and the supply's brake
    THROTTLED_BY_HEAT = 0x20 | 0x40, // in software, and in hardware
};

struct field_value {
    uint32_t field, scope;
    int64_t timestamp, latency;
    int type, status;
    union {
        unsigned number;
        uint64_t widest;
    };
};

static bool read_energy(const struct sensor *sensor, double *value, struct error *error)
{
    uint64_t millijoules = 0;
    int status = NVML_CALL("nvmlDeviceGetTotalEnergyConsumption", int(void *, uint64_t *),
                           sensor->handle, &millijoules);
    *value = (double)millijoules / 1000;
    return nvml_check(status, error);
}

// The usual call gives a mean over the last second, so it is the second choice.
static bool read_power(const struct sensor *sensor, double *value, struct error *error)
{
    struct field_value milliwatts = {FIELD_INSTANT_POWER};
    int status = NVML_CALL("nvmlDeviceGetFieldValues", int(void *, int, struct field_value *),
                           sensor->handle, 1, &milliwatts);
    if (status || milliwatts.status)
        status = NVML_CALL("nvmlDeviceGetPowerUsage", int(void *, unsigned *), sensor->handle,
                           &milliwatts.number);
    *value = milliwatts.number / 1000.0;
    return nvml_check(status, error);
}

static bool read_chosen(const char *function, const struct sensor *sensor, double *value,
                        struct error *error)
{
    unsigned number = 0;
    int status = NVML_CALL(function, int(void *, int, unsigned *), sensor->handle, sensor->argument,
                           &number);
    *value = number;
    return nvml_check(status, error);
}

static bool read_clock(const struct sensor *sensor, double *value, struct error *error)
{
    return read_chosen("nvmlDeviceGetClockInfo", sensor, value, error);
}

static bool read_temperature(const struct sensor *sensor, double *value, struct error *error)
{
    return read_chosen("nvmlDeviceGetTemperature", sensor, value, error);
}

static bool read_throttle(const struct sensor *sensor, double *value, struct error *error)
{
    uint64_t reasons = 0;
    int status = NVML_CALL("nvmlDeviceGetCurrentClocksThrottleReasons", int(void *, uint64_t *),
                           sensor->handle, &reasons);
    *value = (reasons & (uint64_t)sensor->argument) != 0;
    return nvml_check(status, error);
}

// clang-format off
static const struct sensor offered[] = {
    {NULL, "energy", UNIT_JOULES, .read = read_energy},
    {NULL, "power", UNIT_WATTS, .read = read_power},
    {NULL, "frequency", UNIT_MEGAHERTZ, .read = read_clock, .argument = CLOCK_OF_MULTIPROCESSORS},
    {NULL, "memory_frequency", UNIT_MEGAHERTZ, .read = read_clock, .argument = CLOCK_OF_MEMORY},
    {NULL, "temperature", UNIT_CELSIUS, .read = read_temperature},
    {NULL, "power_throttle", UNIT_THROTTLED, .read = read_throttle, .argument = THROTTLED_BY_POWER},
    {NULL, "heat_throttle", UNIT_THROTTLED, .read = read_throttle, .argument = THROTTLED_BY_HEAT},
};
// clang-format on

static void add_device(struct sensor_set *set, struct sensor device)
{
    for (size_t index = 0; index < LENGTH(offered); index++) {
        device.label = offered[index].label;
        device.unit = offered[index].unit;
        device.read = offered[index].read;
        device.argument = offered[index].argument;
        array_push(&set->sensors, device);
    }
}

static void open_nvml(struct sensor_set *set)
{
    nvml_open_devices(set, add_device);
}

const struct sensor_source nvml_source = {"nvml", open_nvml};
