// The processor's energy counters, Intel's and AMD's alike, through the powercap class.
#include "sensors/sysfs.h"

#include <string.h>

struct sensor rapl_describe(struct sensor_set *set, const char *domain, const char *package)
{
    struct sensor sensor = {.component = domain, .label = "energy", .unit = UNIT_JOULES};
    if (strcmp(domain, "psys") == 0) {
        sensor.overlap = SENSOR_OVERLAP_MACHINE;
    } else if (strncmp(domain, "package", strlen("package")) == 0) {
        sensor.component = package;
        sensor.kind = "cpu";
    } else {
        sensor.component = sensor_text(set, "%s/%s", package, domain);
        sensor.may_rest = strcmp(domain, "uncore") == 0;
        // Memory is listed under a package, but is no part of the package's count.
        if (strcmp(domain, "dram") != 0)
            sensor.overlap = sensor_text(set, "part of %s", package);
    }
    return sensor;
}

static void open_zone(struct sensor_set *set, const char *zone)
{
    const char *last_colon = strrchr(zone, ':');
    bool is_inner = strchr(basename(zone), ':') != last_colon;
    const char *outer = is_inner ? sensor_text(set, "%.*s", (int)(last_colon - zone), zone) : zone;
    struct sensor sensor =
        rapl_describe(set, sysfs_text(set, zone, "name"), sysfs_text(set, outer, "name"));
    sensor.scale = 1e-6;
    sensor.wrap_joules = strtod(sysfs_text(set, zone, "max_energy_range_uj"), NULL) * sensor.scale;
    const char *path = sensor_text(set, "%s/energy_uj", zone);
    double value;
    struct error error;
    if (sysfs_read_number(path, &value, &error))
        sysfs_add(set, path, sensor);
    else if (!set->refusals.count)
        array_push(&set->refusals, error);
}

static void open_rapl(struct sensor_set *set)
{
    // The pattern leaves out intel-rapl-mmio, which shows the same package a second time.
    for (char **zone = sysfs_find(set, "class/powercap/intel-rapl:*"); *zone; zone++)
        open_zone(set, *zone);
    if (set->sensors.count)
        return;
    rapl_perf_open(set);
    set->refusals.count = set->sensors.count ? 0 : LESSER(set->refusals.count, (size_t)1);
}

const struct sensor_source rapl_source = {"rapl", open_rapl, rapl_perf_close};
