// The clock of each group of processors that share one, named after the first of them.
#include "sensors/sysfs.h"

#include <string.h>

static void open_cpufreq(struct sensor_set *set)
{
    for (char **policy = sysfs_find(set, "devices/system/cpu/cpufreq/policy*"); *policy; policy++) {
        if (!*sysfs_text(set, *policy, "affected_cpus"))
            continue; // all offline
        const char *component = sensor_text(set, "cpu%s", basename(*policy) + strlen("policy"));
        sysfs_add(set, sensor_text(set, "%s/scaling_cur_freq", *policy),
                  (struct sensor){component, "frequency", UNIT_MEGAHERTZ, "cpu", .scale = 1e-3});
    }
}

const struct sensor_source cpufreq_source = {"cpufreq", open_cpufreq};
