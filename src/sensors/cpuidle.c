// The share of all processors' time that went to each idle state since the last reading.
#include "sensors/sysfs.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>

struct idle_state {
    char **paths; // one for each processor
    double total_us;
    int64_t read_ns; // 0 before the first reading
};

static bool read_residency(const struct sensor *sensor, double *value, struct error *error)
{
    struct idle_state *state = sensor->handle;
    double total_us = 0;
    size_t count = 0;
    for (double time_us; state->paths[count]; count++) {
        if (!sysfs_read_number(state->paths[count], &time_us, error))
            return false;
        total_us += time_us;
    }
    int64_t now_ns = clock_now_ns();
    double available_us = (double)(now_ns - state->read_ns) / NS_PER_US * (double)count;
    // The kernel adds a sleep when it ends, so a long one lands in a single reading.
    *value = state->read_ns ? fmin(100, 100 * (total_us - state->total_us) / available_us) : NAN;
    state->total_us = total_us;
    state->read_ns = now_ns;
    return true;
}

static void open_cpuidle(struct sensor_set *set)
{
    for (char **first = sysfs_find(set, "devices/system/cpu/cpu0/cpuidle/state*"); *first;
         first++) {
        struct idle_state *state = arena_allocate(&set->arena, sizeof *state);
        state->paths =
            sysfs_find(set, sensor_text(set, "devices/system/cpu/cpu[0-9]*/cpuidle/%s/time",
                                        basename(*first)));
        const char *label = sensor_text(set, "idle_%s", sysfs_text(set, *first, "name"));
        array_push(&set->sensors, (struct sensor){"cpu", label, UNIT_PERCENT, "cpu",
                                                  .read = read_residency, .handle = state});
    }
}

const struct sensor_source cpuidle_source = {"cpuidle", open_cpuidle};
