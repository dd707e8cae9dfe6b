#include "analysis/recorded.h"

#include "analysis/text.h"

#include <math.h>

// AMD's runtime names a device gfx90a:xnack-, and Mesa has the family in brackets.
static const struct target *find_target(const struct object *device)
{
    int64_t major = object_property_number(device, "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", NULL);
    int64_t minor = object_property_number(device, "CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", NULL);
    const char *name = object_name(device) ?: "";
    for (const struct target *target = targets; target < targets + target_count; target++) {
        const char *found =
            strstr(name, target->name) ?: strstr(name, target->shader_family ?: target->name);
        if (target->vendor == VENDOR_AMD
                ? found != NULL
                : target->vendor == VENDOR_NVIDIA && major == target->version / 10 &&
                      minor == target->version % 10)
            return target;
    }
    return NULL;
}

// NVIDIA's driver passes on what ptxas says, if the program asks with -cl-nv-verbose. It cuts
// that off after 4 KiB, even within a number.
static int64_t registers_in_log(const struct operation *operation)
{
    AUTO_FREE char *heading = memory_format("Compiling entry function '%s'", operation->name);
    const char *log = operation->build ? operation->build->log : NULL;
    const char *section = log ? strstr(log, heading) : NULL;
    const char *used = section ? strstr(section, "Used ") : NULL;
    char *end = NULL;
    int64_t count = used ? strtoll(used + strlen("Used "), &end, 10) : 0;
    return count > 0 && count <= 255 && *end == ' ' ? count : NULL_INTEGER;
}

// The driver's figure for local memory is from before the arguments were set.
static bool may_have_local_argument(const struct operation *operation)
{
    const char *source =
        operation->kernel ? object_property(operation->kernel->parent, "source", NULL) : NULL;
    bool is_found = false;
    for (const char *at = source; at && *operation->name && (at = strstr(at, operation->name));) {
        at += strlen(operation->name);
        at += strspn(at, " \t\r\n");
        if (*at != '(')
            continue;
        AUTO_FREE char *parameters = strndup(at, strcspn(at, "{;"));
        if (!parameters || strcasestr(parameters, "local"))
            return true;
        at += strlen(parameters);
        is_found = true;
    }
    return !is_found;
}

static struct recorded_occupancy unavailable(int64_t vgprs, const char *reason)
{
    return (struct recorded_occupancy){{NAN, NAN}, vgprs, "unavailable", reason};
}

struct work_size recorded_work_size(const struct operation *operation)
{
    struct work_size size = {0};
    for (size_t dimension = 0; dimension < operation->shape.dimension_count; dimension++) {
        size.global[dimension] = (int64_t)LESSER(operation->shape.global[dimension], SIZE_LIMIT);
        size.local[dimension] = (int64_t)LESSER(operation->shape.local[dimension], SIZE_LIMIT);
    }
    return size;
}

struct recorded_occupancy recorded_occupancy_of(const struct operation *operation)
{
    const struct target *target = find_target(operation->device);
    int64_t vgprs = registers_in_log(operation);
    if (!target)
        return unavailable(vgprs, "this device is not among the AMD and NVIDIA targets of "
                                  "`hetscope analyze --list-targets`");
    struct work_size size = recorded_work_size(operation);
    if (!size.local[0])
        return unavailable(vgprs, "the driver chose the group size and does not tell it; give one "
                                  "to clEnqueueNDRangeKernel");
    struct resource_use use = {
        work_size_items(size.local), GREATER(vgprs, 0), 0,
        object_property_number(operation->kernel, "CL_KERNEL_LOCAL_MEM_SIZE", operation->device)};
    struct recorded_occupancy result = {occupancy_compute(target, use), vgprs, "estimated"};
    if (vgprs == NULL_INTEGER)
        result.reason = "occupancy is an upper bound, since the driver gave no register count: run "
                        "`hetscope analyze` on the capture, or on NVIDIA build with "
                        "-cl-nv-verbose, whose log has room for about 14 kernels";
    else if (may_have_local_argument(operation))
        result.reason = "occupancy is an upper bound, since __local arguments are not counted: run "
                        "`hetscope analyze` on the capture with --arg NAME=BYTES";
    else
        result.source = "measured";
    return result;
}
