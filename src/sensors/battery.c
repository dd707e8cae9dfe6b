// What the whole machine draws, while it runs on a battery.
#include "sensors/sysfs.h"

#include "base/cleanup.h"
#include "base/file.h"

#include <math.h>

static bool read_attribute(const struct sensor *sensor, const char *name, double *value,
                           struct error *error)
{
    AUTO_FREE char *path = memory_format("%s/%s", (const char *)sensor->handle, name);
    if (!sysfs_read_number(path, value, error))
        return false;
    *value = fabs(*value) * 1e-6; // drivers disagree on the sign of a discharge
    return true;
}

static bool read_battery(const struct sensor *sensor, double *value, struct error *error)
{
    AUTO_FREE char *path = memory_format("%s/status", (const char *)sensor->handle);
    char status[32];
    if (file_read_line(path, status, sizeof status) && strcmp(status, "Discharging") != 0)
        return fail_with_remedy(error, "unplug the charger to measure the whole machine",
                                "the battery is not supplying the machine");
    double volts;
    if (read_attribute(sensor, "power_now", value, error))
        return true;
    if (!read_attribute(sensor, "current_now", value, error) ||
        !read_attribute(sensor, "voltage_now", &volts, error))
        return false;
    *value *= volts;
    return true;
}

static void open_battery(struct sensor_set *set)
{
    for (char **supply = sysfs_find(set, "class/power_supply/*"); *supply; supply++) {
        bool is_accessory = strcmp(sysfs_text(set, *supply, "scope"), "Device") == 0;
        if (strcmp(sysfs_text(set, *supply, "type"), "Battery") == 0 && !is_accessory)
            array_push(&set->sensors, (struct sensor){basename(*supply), "power", UNIT_WATTS,
                                                      .overlap = SENSOR_OVERLAP_MACHINE,
                                                      .read = read_battery, .handle = *supply});
    }
}

const struct sensor_source battery_source = {"battery", open_battery};
