#include "advice/rule.h"
#include "api/opencl.h"

#include <inttypes.h>
#include <math.h>

// Less may well be the price of a size that suits the problem.
#define WASTE_MINIMUM 0.25
// A CPU's driver may prefer a multiple of many vectors, but all that is lost is part of one.
#define CPU_LANE_LIMIT 8
#define GROUP_SIZE_LIMIT 8192

struct launch {
    double item_count;
    double group_size; // 0 where unknown
    int64_t lane_count;
    int64_t unit_count;
};

// A driver must choose a size that divides the global one, so this is the best that it can do.
static double largest_divisor(uint64_t global_size, int64_t limit)
{
    for (int64_t size = LESSER(limit, GROUP_SIZE_LIMIT); size > 0; size--)
        if (global_size % (uint64_t)size == 0)
            return (double)size;
    return 0;
}

static struct launch launch_of(const struct operation *operation)
{
    const struct launch_shape *shape = &operation->shape;
    const struct object *device = operation->device;
    struct launch launch = {1, 1,
                            object_property_number(operation->kernel,
                                                   "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE",
                                                   device),
                            object_property_number(device, "CL_DEVICE_MAX_COMPUTE_UNITS", NULL)};
    if (device && device->flags & CL_DEVICE_TYPE_CPU)
        launch.lane_count = LESSER(launch.lane_count, CPU_LANE_LIMIT);
    for (size_t dimension = 0; dimension < shape->dimension_count; dimension++) {
        launch.item_count *= (double)shape->global[dimension];
        launch.group_size *= (double)shape->local[dimension];
    }
    return launch;
}

static void check_launches(struct advisor *advisor, const struct command_group *group)
{
    const struct operation *operation = group->first->operation;
    const struct launch_shape *shape = &operation->shape;
    struct launch launch = launch_of(operation);
    double lanes = (double)launch.lane_count;
    double units = (double)launch.unit_count;
    // With too few work-items to fill the device, no size of group would.
    if (!group->longest || lanes < 1 || units < 1 || launch.item_count < lanes * units)
        return;
    bool is_chosen = shape->local_text;
    if (!is_chosen && shape->dimension_count == 1)
        launch.group_size = largest_divisor(
            shape->global[0], object_property_number(operation->kernel, "CL_KERNEL_WORK_GROUP_SIZE",
                                                     operation->device));
    if (launch.group_size < 1)
        return;
    double idle_lanes = 1 - launch.group_size / (ceil(launch.group_size / lanes) * lanes);
    double idle_units = is_chosen ? 1 - ceil(launch.item_count / launch.group_size) / units : 0;
    double waste = fmax(idle_lanes, idle_units);
    if (waste < WASTE_MINIMUM)
        return;
    struct evidence evidence = {group->count, (int64_t)(waste * (double)group->total_ns),
                                .call_id = group->longest->call_id};
    enum severity severity = advisor_weigh(advisor, evidence.time_ns);
    AUTO_FREE char *remedy = memory_format(
        "%s a multiple of %" PRId64 " that gives at least %s.",
        is_chosen
            ? "Choose as the local size"
            : "Round the global size up, return early past the end, and choose as the local size",
        launch.lane_count, advice_counted(launch.unit_count, "group").text);
    if (idle_units > idle_lanes)
        advisor_tell(
            advisor, severity, &evidence, remedy,
            "%s runs %s work-items in groups of %s, too few groups for the device's %" PRId64
            " compute units",
            operation->name, shape->global_text, shape->local_text, launch.unit_count);
    else
        advisor_tell(advisor, severity, &evidence, remedy,
                     "%s runs %s work-items in groups of %s%.0f, which leaves %.0f%% of the "
                     "device's %" PRId64 " lanes empty",
                     operation->name, shape->global_text, is_chosen ? "" : "at most ",
                     launch.group_size, 100 * waste, launch.lane_count);
}

void rule_work_group_size(struct advisor *advisor)
{
    AUTO(array_free)
    command_groups groups =
        command_groups_find(advisor->model, advisor->filter, group_by_kernel_and_shape);
    FOR_EACH (group, &groups)
        check_launches(advisor, group);
}
