#include "sensors/sysfs.h"

#include <string.h>

static void open_thermal(struct sensor_set *set)
{
    for (char **zone = sysfs_find(set, "class/thermal/thermal_zone*"); *zone; zone++) {
        const char *component = sensor_text(set, "%s-zone%s", sysfs_text(set, *zone, "type"),
                                            basename(*zone) + strlen("thermal_zone"));
        sysfs_add(set, sensor_text(set, "%s/temp", *zone),
                  (struct sensor){component, "temperature", UNIT_CELSIUS, .scale = 1e-3});
    }
}

const struct sensor_source thermal_source = {"thermal", open_thermal};
