// Chooses a device and builds for it.
#include "tuning/rig.h"

#include "api/names.h"
#include "base/clock.h"
#include "tuning/headers.h"
#include "tuning/options.h"

#define LIST_LIMIT 64
#define NAME_BYTES 256

bool rig_succeeds(cl_int status, const char *what, struct error *error)
{
    return status == CL_SUCCESS || fail(error, "the driver cannot %s (%s)", what,
                                        opencl_status_name(status) ?: "an unknown error");
}

// Without a wish: the recorded device, else one of its type, else any.
static int rate_device(const struct rig *rig, cl_device_id device, const char *name)
{
    const char *wish = rig->experiment->settings->device;
    if (wish)
        return strcasestr(name, wish) != NULL;
    cl_device_type type = 0;
    rig->cl.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    type &= ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT;
    return strcmp(name, rig->snapshot->device.name) == 0       ? 3
           : type & (cl_device_type)rig->snapshot->device.type ? 2
                                                               : 1;
}

static void choose_device(struct rig *rig, char *chosen_name, size_t name_size)
{
    cl_platform_id platforms[LIST_LIMIT];
    cl_uint platform_count = 0;
    rig->cl.clGetPlatformIDs(LIST_LIMIT, platforms, &platform_count);
    int best = 0;
    for (cl_uint platform = 0; platform < LESSER(platform_count, (cl_uint)LIST_LIMIT); platform++) {
        cl_device_id devices[LIST_LIMIT];
        cl_uint count = 0;
        rig->cl.clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, LIST_LIMIT, devices,
                               &count);
        for (cl_uint index = 0; index < LESSER(count, (cl_uint)LIST_LIMIT); index++) {
            char name[NAME_BYTES] = "";
            rig->cl.clGetDeviceInfo(devices[index], CL_DEVICE_NAME, sizeof name - 1, name, NULL);
            int rating = rate_device(rig, devices[index], name);
            if (rating <= best)
                continue;
            best = rating;
            rig->device = devices[index];
            snprintf(chosen_name, name_size, "%s", name);
        }
    }
}

bool rig_open(struct rig *rig, char *name, size_t name_size, struct error *error)
{
    // NVIDIA's cache takes no notice of a header that has changed.
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    if (!opencl_loader_open(&rig->cl, error))
        return false;
    choose_device(rig, name, name_size);
    const char *wish = rig->experiment->settings->device;
    if (!rig->device)
        return fail_with_remedy(error, "`hetscope info` lists the devices that are found",
                                "there is no OpenCL device%s%s", wish ? " whose name has " : "",
                                wish ?: "");
    cl_int status;
    rig->context = rig->cl.clCreateContext(NULL, 1, &rig->device, NULL, NULL, &status);
    if (rig->context)
        rig->queue = rig->cl.clCreateCommandQueue(rig->context, rig->device,
                                                  CL_QUEUE_PROFILING_ENABLE, &status);
    return rig_succeeds(status, "make a queue that times its commands", error);
}

// <kernel> is NVIDIA's name for a source. A log that has it has ignored our #line, and counted it.
static void rename_places(const char *log, const char *name, struct buffer *out)
{
    static const char own_name[] = "<kernel>:";
    for (char *place; (place = strstr(log, own_name));) {
        buffer_append(out, log, (size_t)(place - log));
        long line = strtol(place + strlen(own_name), &place, 10);
        buffer_format(out, "%s:%ld", name, GREATER(line, 1L) - 1);
        log = place;
    }
    buffer_append_text(out, log);
}

static bool explain_build(const struct rig *rig, cl_program program, const char *name,
                          cl_int status, struct error *error)
{
    size_t size = 0;
    if (program)
        rig->cl.clGetProgramBuildInfo(program, rig->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    AUTO_FREE char *log = memory_allocate(size + 1, 1);
    if (size)
        rig->cl.clGetProgramBuildInfo(program, rig->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    for (size = strlen(log); size && strchr(" \r\n", log[size - 1]);)
        log[--size] = '\0';
    const char *first = strstr(log, "error");
    const char *line = first ? memrchr(log, '\n', (size_t)(first - log)) : NULL;
    AUTO(buffer_free) struct buffer text = {0};
    rename_places(line ? line + 1 : log, name, &text);
    return *log ? fail(error, "it does not build: %s", text.data)
                : rig_succeeds(status, "build it", error);
}

static bool compile_unit(const struct rig *rig, const struct trial *trial, size_t index,
                         cl_program *program, struct error *error)
{
    const struct tuning_settings *settings = rig->experiment->settings;
    const struct snapshot_unit *unit = &rig->snapshot->units.items[index];
    bool is_edited =
        trial->is_changed && settings->source_name && index == rig->experiment->edited_unit;
    if (!headers_enter(rig->experiment->folder, unit, index, error))
        return false;
    AUTO(buffer_free) struct buffer source = {0};
    AUTO(buffer_free) struct buffer options = {0};
    // So that the compiler's messages name the file as the user knows it.
    const char *name = is_edited ? settings->source_name : unit->source.name;
    buffer_format(&source, "#line 1 \"%.*s\"\n", (int)strcspn(name, "\"\\\r\n"), name);
    const char *text = is_edited ? settings->source : unit->source.text;
    headers_redirect(unit, text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0), &source);
    options_compose(rig->experiment, trial, unit, &options);
    cl_int status;
    *program = rig->cl.clCreateProgramWithSource(rig->context, 1, &(const char *){source.data},
                                                 NULL, &status);
    if (*program && rig->snapshot->units.count == 1)
        status = rig->cl.clBuildProgram(*program, 0, NULL, options.data, NULL, NULL);
    else if (*program)
        status =
            rig->cl.clCompileProgram(*program, 0, NULL, options.data, 0, NULL, NULL, NULL, NULL);
    return status == CL_SUCCESS || explain_build(rig, *program, name, status, error);
}

static bool build(struct rig *rig, const struct trial *trial, struct error *error)
{
    size_t count = rig->snapshot->units.count;
    AUTO_FREE cl_program *programs = memory_allocate(count, sizeof *programs);
    for (size_t index = 0; index < count; index++)
        if (!compile_unit(rig, trial, index, &programs[index], error))
            return false;
    cl_int status = CL_SUCCESS;
    cl_program program = count == 1
                             ? programs[0]
                             : rig->cl.clLinkProgram(rig->context, 0, NULL, NULL, (cl_uint)count,
                                                     programs, NULL, NULL, &status);
    if (status != CL_SUCCESS)
        return explain_build(rig, program, "the program", status, error);
    // A driver that has no such variables refuses the question.
    rig->cl.clGetProgramBuildInfo(program, rig->device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                                  sizeof rig->variable_bytes, &rig->variable_bytes, NULL);
    rig->kernel = rig->cl.clCreateKernel(program, rig->snapshot->kernel, &status);
    if (status == CL_INVALID_KERNEL_NAME)
        return fail_with_remedy(error, "keep the kernel's name, or choose another with --kernel",
                                "the source has no kernel %s", rig->snapshot->kernel);
    return rig_succeeds(status, "make the kernel", error);
}

bool rig_build(struct rig *rig, const struct trial *trial, struct error *error)
{
    if (!rig->built || rig->variable_bytes || rig->built->is_changed != trial->is_changed ||
        strcmp(rig->built->options, trial->options) != 0) {
        int64_t start_ns = clock_now_ns();
        rig->built = trial;
        rig->kernel = NULL;
        build(rig, trial, &rig->build_error);
        rig->build_ns = clock_now_ns() - start_ns;
    }
    *error = rig->build_error;
    return rig->kernel;
}
