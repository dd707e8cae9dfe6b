#include "agent/snapshots/survey.h"

#include "agent/snapshots/runs.h"
#include "protocol/parcels.h"

#include <inttypes.h>

// False where it cannot be read.
static bool read_sizes(const struct call *call, size_t index, size_t count, uint64_t *sizes)
{
    uint64_t address = *call_word(call, index);
    if (!address || !thread_can_read(call->thread, address, count * sizeof *sizes))
        return !address;
    memcpy(sizes, (const void *)address, count * sizeof *sizes);
    return true;
}

bool survey_shape(const struct call *call, struct snapshot *snapshot)
{
    bool is_task = call->plan->known[KNOWN_EVENTS] == 3;
    size_t count = is_task ? 1 : (cl_uint)*call_word(call, 2);
    snapshot->dimensions = (int64_t)count;
    for (int axis = 0; axis < 3; axis++) {
        snapshot->global_size[axis] = 1;
        snapshot->local_size[axis] = is_task || *call_word(call, 5);
    }
    return is_task ||
           (count >= 1 && count <= 3 && *call_word(call, 4) &&
            read_sizes(call, 3, count, snapshot->global_offset) &&
            read_sizes(call, 4, count, snapshot->global_size) &&
            read_sizes(call, 5, count, snapshot->local_size) && snapshot->global_size[0] &&
            snapshot->global_size[1] && snapshot->global_size[2]);
}

cl_device_id survey_device_of(const struct call *call)
{
    return (cl_device_id)properties_ask_number(call_driver(call)->clGetCommandQueueInfo,
                                               (void *)call_known(call, KNOWN_QUEUE, 0),
                                               CL_QUEUE_DEVICE, sizeof(cl_device_id));
}

const struct noted_build *survey_build(const struct call *call, struct object **program)
{
    *program = object_find(properties_ask_number(call_driver(call)->clGetKernelInfo,
                                                 (void *)call_known(call, KNOWN_KERNEL, 0),
                                                 CL_KERNEL_PROGRAM, sizeof(cl_program)),
                           OBJECT_PROGRAM);
    return builds_find(*program, survey_device_of(call));
}

static const char *device_text(struct survey *survey, cl_uint query)
{
    return pool_adopt_text(
        &survey->pool, properties_ask_text(survey->driver->clGetDeviceInfo, survey->device, query));
}

static int64_t device_number(const struct survey *survey, cl_uint query, size_t size_bytes)
{
    return (int64_t)properties_ask_number(survey->driver->clGetDeviceInfo, survey->device, query,
                                          size_bytes);
}

static const char *list_features(struct survey *survey)
{
    size_t size_bytes = 0;
    survey->driver->clGetDeviceInfo(survey->device, CL_DEVICE_OPENCL_C_FEATURES, 0, NULL,
                                    &size_bytes);
    cl_name_version *features = pool_allocate(&survey->pool, size_bytes);
    const char *list = "";
    if (features && !survey->driver->clGetDeviceInfo(survey->device, CL_DEVICE_OPENCL_C_FEATURES,
                                                     size_bytes, features, NULL))
        for (size_t index = 0; index < size_bytes / sizeof *features; index++)
            list = pool_format(&survey->pool, "%s%s%.*s", list, index ? " " : "",
                               CL_NAME_VERSION_MAX_NAME_SIZE, features[index].name);
    return list;
}

static size_t kernel_size(const struct survey *survey, cl_kernel kernel, cl_uint query)
{
    size_t size = 0;
    survey->driver->clGetKernelWorkGroupInfo(kernel, survey->device, query, sizeof size, &size,
                                             NULL);
    return size;
}

static int64_t find_sub_group_size(const struct survey *survey, cl_kernel kernel)
{
    const struct snapshot *snapshot = &survey->snapshot;
    size_t local[3] = {kernel_size(survey, kernel, CL_KERNEL_WORK_GROUP_SIZE), 1, 1};
    if (snapshot->local_size[0])
        memcpy(local, snapshot->local_size, sizeof local);
    size_t size = 0;
    if (strcmp(snapshot->device.version, "OpenCL 2.1") >= 0 &&
        survey->driver->clGetKernelSubGroupInfo &&
        device_number(survey, CL_DEVICE_MAX_NUM_SUB_GROUPS, sizeof(cl_uint)))
        survey->driver->clGetKernelSubGroupInfo(
            kernel, survey->device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
            (size_t)snapshot->dimensions * sizeof *local, local, sizeof size, &size, NULL);
    return (int64_t)size;
}

static void survey_device(struct survey *survey, cl_kernel kernel)
{
    struct snapshot_device *device = &survey->snapshot.device;
    *device = (struct snapshot_device){
        .name = device_text(survey, CL_DEVICE_NAME),
        .vendor = device_text(survey, CL_DEVICE_VENDOR),
        .version = device_text(survey, CL_DEVICE_VERSION),
        .c_version = device_text(survey, CL_DEVICE_OPENCL_C_VERSION),
        .extensions = device_text(survey, CL_DEVICE_EXTENSIONS),
        .type = device_number(survey, CL_DEVICE_TYPE, sizeof(cl_device_type)),
        .address_bits = device_number(survey, CL_DEVICE_ADDRESS_BITS, sizeof(cl_uint)),
        .has_images = device_number(survey, CL_DEVICE_IMAGE_SUPPORT, sizeof(cl_bool)),
    };
    device->features = strcmp(device->version, "OpenCL 3") >= 0 ? list_features(survey) : "";
    if (strstr(device->extensions, "cl_nv_device_attribute_query"))
        device->wave_size = device_number(survey, CL_DEVICE_WARP_SIZE_NV, sizeof(cl_uint));
    if (strstr(device->extensions, "cl_amd_device_attribute_query"))
        device->wave_size = device_number(survey, CL_DEVICE_WAVEFRONT_WIDTH_AMD, sizeof(cl_uint));
    if (!device->wave_size)
        device->wave_size =
            (int64_t)kernel_size(survey, kernel, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    device->sub_group_size = find_sub_group_size(survey, kernel);
}

static bool survey_program(const struct call *call, bool may_lack_source, struct survey *survey,
                           struct error *error)
{
    struct snapshot *snapshot = &survey->snapshot;
    struct object *program;
    const struct noted_build *build = survey_build(call, &program);
    snapshot->program = pool_format(&survey->pool, "Program#%" PRIu64, object_number(program));
    if (!build_has_source(build) && !may_lack_source)
        return fail_with_code(error, ERROR_NO_SOURCE,
                              pool_format(&survey->pool, NO_SOURCE_REMEDY, snapshot->kernel),
                              NO_SOURCE_REASON, snapshot->program);
    if (!build_has_source(build) && program)
        survey->siblings = pool_adopt_text(
            &survey->pool, properties_ask_text(survey->driver->clGetProgramInfo,
                                               (void *)program->handle, CL_PROGRAM_KERNEL_NAMES));
    for (size_t index = 0; build && index < build->units.count; index++)
        POOL_PUSH(&survey->pool, &snapshot->units, build->units.items[index]);
    runs_describe(program, survey->device, &survey->pool, snapshot);
    return true;
}

// Most drivers have a required size stand in for one that the program leaves out.
static void apply_required_size(struct survey *survey, cl_kernel kernel)
{
    size_t required[3] = {0};
    if (!survey->snapshot.local_size[0] &&
        !survey->driver->clGetKernelWorkGroupInfo(kernel, survey->device,
                                                  CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                                  sizeof required, required, NULL))
        memcpy(survey->snapshot.local_size, required, sizeof required);
}

bool survey_dispatch(const struct call *call, bool may_lack_source, struct survey *survey,
                     struct error *error)
{
    cl_kernel kernel = (cl_kernel)call_known(call, KNOWN_KERNEL, 0);
    const struct notes *notes = tracking_notes(object_find((uint64_t)kernel, OBJECT_KERNEL));
    const cl_icd_dispatch *driver = survey->driver = call_driver(call);
    survey->queue = (cl_command_queue)call_known(call, KNOWN_QUEUE, 0);
    if (!notes || !object_find((uint64_t)survey->queue, OBJECT_QUEUE) ||
        !survey_shape(call, &survey->snapshot))
        return fail(error, "the dispatch has no work-items, or the driver will refuse it");
    survey->device = survey_device_of(call);
    survey->context = (cl_context)properties_ask_number(
        driver->clGetCommandQueueInfo, survey->queue, CL_QUEUE_CONTEXT, sizeof(cl_context));
    survey->snapshot.kernel =
        pool_adopt_text(&survey->pool, properties_ask_text(driver->clGetKernelInfo, kernel,
                                                           CL_KERNEL_FUNCTION_NAME));
    if (!survey_program(call, may_lack_source, survey, error))
        return false;
    apply_required_size(survey, kernel);
    survey_device(survey, kernel);
    uint64_t count =
        properties_ask_number(driver->clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof(cl_uint));
    for (size_t index = 0; index < count; index++) {
        if (index >= notes->argument_count || !notes->arguments[index].is.is_set)
            return fail_with_remedy(
                error, "start the program under hetscope, or attach before it sets its arguments",
                "argument %zu was not set while hetscope was there, and OpenCL cannot tell it",
                index);
        if (!survey_add_argument(survey, &notes->arguments[index].is, error))
            return false;
    }
    for (size_t index = 0; index < notes->pointer_count; index++)
        if (notes->pointers[index] && !survey_add_pointer(survey, notes->pointers[index], error))
            return false;
    return survey_merge_views(survey, error);
}
