// The hwmon class: AMD's and Intel's GPUs, processor temperatures, power meters.
#include "sensors/sysfs.h"

#include "base/cleanup.h"

#include <string.h>

static const struct channel {
    const char *prefix;
    const char *suffix;
    const char *label;
    const char *unit;
    double scale;
} channels[] = {
    {"energy", "input", "energy", UNIT_JOULES, 1e-6},
    {"power", "input", "power", UNIT_WATTS, 1e-6},
    {"power", "average", "power", UNIT_WATTS, 1e-6},
    {"freq", "input", "frequency", UNIT_MEGAHERTZ, 1e-6},
    {"temp", "input", "temperature", UNIT_CELSIUS, 1e-3},
};

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names;
}

static void add_channels(struct sensor_set *set, const char *folder, struct sensor chip,
                         const struct channel *channel)
{
    const char *pattern = sensor_text(set, "class/hwmon/%s/%s[0-9]*_%s", basename(folder),
                                      channel->prefix, channel->suffix);
    char **paths = sysfs_find(set, pattern);
    for (char **path = paths; *path; path++) {
        const char *file = basename(*path);
        const char *stem = sensor_text(set, "%.*s", (int)strcspn(file, "_"), file);
        if (strcmp(channel->suffix, "average") == 0 &&
            access(sensor_text(set, "%s/%s_input", folder, stem), F_OK) == 0)
            continue;
        const char *title = sysfs_text(set, folder, sensor_text(set, "%s_label", stem));
        struct sensor sensor = chip;
        sensor.unit = channel->unit;
        sensor.scale = channel->scale;
        sensor.label = channel->label;
        bool draws = !strcmp(sensor.unit, UNIT_JOULES) || !strcmp(sensor.unit, UNIT_WATTS);
        if (draws && path != paths) {
            sensor.component = sensor_text(set, "%s/%s", chip.component, *title ? title : stem);
            sensor.overlap = sensor_text(set, "may be part of %s", chip.component);
        } else if (!draws && paths[1]) {
            sensor.label = sensor_text(set, "%s_%s", *title ? title : stem, channel->label);
        }
        sysfs_add(set, *path, sensor);
    }
}

static void open_chip(struct sensor_set *set, const char *folder)
{
    const char *name = sysfs_text(set, folder, "name");
    // Asking a disk for its temperature keeps it awake; batteries have a source of their own.
    if (is_among(name, (const char *const[]){"drivetemp", "nvme", NULL}) ||
        strcmp(sysfs_text(set, folder, "device/type"), "Battery") == 0)
        return;
    struct sensor chip = {
        .component = sensor_text(set, "%s-%s", name, basename(folder) + strlen("hwmon")),
        .overlap = strcmp(name, "power_meter") == 0 ? SENSOR_OVERLAP_MACHINE
                                                    : "may overlap other components",
    };
    if (is_among(name, (const char *const[]){"amdgpu", "i915", "xe", "nouveau", NULL})) {
        AUTO_FREE char *device = realpath(sensor_text(set, "%s/device", folder), NULL);
        chip.kind = "gpu";
        chip.address = device ? sensor_text(set, "%s", basename(device)) : NULL;
        // Only an APU has a north bridge voltage, and its power is that of the whole chip.
        bool is_apu = strcmp(sysfs_text(set, folder, "in1_label"), "vddnb") == 0;
        chip.overlap = is_apu ? "includes the processor" : NULL;
    }
    for (size_t index = 0; index < LENGTH(channels); index++)
        add_channels(set, folder, chip, &channels[index]);
}

static void open_hwmon(struct sensor_set *set)
{
    for (char **folder = sysfs_find(set, "class/hwmon/hwmon*"); *folder; folder++)
        open_chip(set, *folder);
}

const struct sensor_source hwmon_source = {"hwmon", open_hwmon};
