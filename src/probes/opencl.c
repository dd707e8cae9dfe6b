#include "api/opencl.h"

#include "api/names.h"
#include "base/file.h"
#include "probes/probe.h"

#include <dlfcn.h>
#include <inttypes.h>

#define LOADER_NAME "libOpenCL.so.1"
#define AGENT_NAME "libhetscope-agent.so"
#define LIST_LIMIT 64

struct loader {
    __typeof__(clGetPlatformIDs) *get_platforms;
    __typeof__(clGetPlatformInfo) *get_platform_info;
    __typeof__(clGetDeviceIDs) *get_devices;
    __typeof__(clGetDeviceInfo) *get_device_info;
};

struct query {
    const char *name;
    cl_uint code;
    enum {
        ANSWER_TEXT,
        ANSWER_NUMBER,
        ANSWER_BOOLEAN,
        ANSWER_DEVICE_TYPE
    } answer;
};

static const struct query platform_queries[] = {
    {"name", CL_PLATFORM_NAME},
    {"vendor", CL_PLATFORM_VENDOR},
    {"version", CL_PLATFORM_VERSION},
};

static const struct query device_queries[] = {
    {"name", CL_DEVICE_NAME},
    {"type", CL_DEVICE_TYPE, ANSWER_DEVICE_TYPE},
    {"version", CL_DEVICE_VERSION},
    {"driver_version", CL_DRIVER_VERSION},
    {"compute_units", CL_DEVICE_MAX_COMPUTE_UNITS, ANSWER_NUMBER},
    {"clock_mhz", CL_DEVICE_MAX_CLOCK_FREQUENCY, ANSWER_NUMBER},
    {"largest_work_group", CL_DEVICE_MAX_WORK_GROUP_SIZE, ANSWER_NUMBER},
    {"global_memory_bytes", CL_DEVICE_GLOBAL_MEM_SIZE, ANSWER_NUMBER},
    {"largest_buffer_bytes", CL_DEVICE_MAX_MEM_ALLOC_SIZE, ANSWER_NUMBER},
    {"local_memory_bytes", CL_DEVICE_LOCAL_MEM_SIZE, ANSWER_NUMBER},
    {"shares_host_memory", CL_DEVICE_HOST_UNIFIED_MEMORY, ANSWER_BOOLEAN},
    {"has_images", CL_DEVICE_IMAGE_SUPPORT, ANSWER_BOOLEAN},
    {"timer_resolution_ns", CL_DEVICE_PROFILING_TIMER_RESOLUTION, ANSWER_NUMBER},
};

// Zeroed first, so that a 32-bit number reads as a 64-bit one, and a text has its NUL.
union answer {
    char text[4096];
    uint64_t number;
};

static void tell_answer(const char *section, const struct query *query, const union answer *answer)
{
    AUTO(buffer_free) struct buffer text = {0};
    if (query->answer == ANSWER_TEXT)
        buffer_append_text(&text, answer->text);
    else if (query->answer == ANSWER_NUMBER)
        buffer_format(&text, "%" PRIu64, answer->number);
    else if (query->answer == ANSWER_BOOLEAN)
        buffer_append_text(&text, answer->number ? "yes" : "no");
    else
        opencl_append_flags(&text, "device", answer->number);
    probe_tell(section, query->name, "%s", buffer_text(&text));
}

// Gives the number of its devices. They are numbered as PyOpenCL and FFmpeg number them.
static cl_uint tell_platform(const struct loader *loader, cl_platform_id platform, cl_uint number)
{
    char section[48];
    snprintf(section, sizeof section, "Platform %u", number);
    for (size_t index = 0; index < LENGTH(platform_queries); index++) {
        union answer answer = {0};
        if (!loader->get_platform_info(platform, platform_queries[index].code, sizeof answer - 1,
                                       &answer, NULL))
            tell_answer(section, &platform_queries[index], &answer);
    }
    cl_device_id devices[LIST_LIMIT];
    cl_uint count = 0;
    if (loader->get_devices(platform, CL_DEVICE_TYPE_ALL, LIST_LIMIT, devices, &count))
        count = 0;
    probe_tell(section, "devices", "%u", count);
    for (cl_uint device = 0; device < count && device < LIST_LIMIT; device++) {
        snprintf(section, sizeof section, "Device %u.%u", number, device);
        for (size_t index = 0; index < LENGTH(device_queries); index++) {
            union answer answer = {0};
            if (!loader->get_device_info(devices[device], device_queries[index].code,
                                         sizeof answer - 1, &answer, NULL))
                tell_answer(section, &device_queries[index], &answer);
        }
    }
    return count;
}

static bool tell_platforms(struct error *error)
{
    void *library = dlopen(LOADER_NAME, RTLD_NOW);
    struct loader loader = {0};
    if (library)
        loader =
            (struct loader){dlsym(library, "clGetPlatformIDs"), dlsym(library, "clGetPlatformInfo"),
                            dlsym(library, "clGetDeviceIDs"), dlsym(library, "clGetDeviceInfo")};
    if (!loader.get_platforms || !loader.get_platform_info || !loader.get_devices ||
        !loader.get_device_info)
        return fail_with_remedy(
            error, "install the loader, such as Debian's ocl-icd-libopencl1, and a driver",
            "there is no usable " LOADER_NAME);
    cl_platform_id platforms[LIST_LIMIT];
    cl_uint count = 0;
    if (loader.get_platforms(LIST_LIMIT, platforms, &count) || !count)
        return fail_with_remedy(
            error,
            dlopen("libnvidia-opencl.so.1", RTLD_LAZY)
                ? "NVIDIA's is there: put the line libnvidia-opencl.so.1 in "
                  "/etc/OpenCL/vendors/nvidia.icd"
                : "install your GPU's, or one for the CPU, such as pocl-opencl-icd",
            "the loader finds no OpenCL driver");
    bool has_device = false;
    for (cl_uint index = 0; index < count && index < LIST_LIMIT; index++)
        has_device |= tell_platform(&loader, platforms[index], index) > 0;
    return has_device ||
           fail_with_remedy(error,
                            "check that you may open /dev/dri/renderD*, /dev/kfd or /dev/nvidia*",
                            "no OpenCL platform has a device");
}

void probe_opencl(void)
{
    struct error error;
    AUTO_FREE char *agent = NULL;
    probe_tell_measurement(
        "OpenCL tracing", tell_platforms(&error) && file_find_companion(AGENT_NAME, &agent, &error),
        &error);
}
