#include "api/loader.h"
#include "api/names.h"
#include "base/file.h"
#include "probes/benchmark.h"
#include "probes/probe.h"

#include <dlfcn.h>
#include <inttypes.h>

#define AGENT_NAME "libhetscope-agent.so"
#define LIST_LIMIT 64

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

// Devices are numbered as PyOpenCL and FFmpeg number them.
struct visitor {
    void (*platform)(const cl_icd_dispatch *cl, cl_platform_id platform, const char *section,
                     cl_uint device_count);
    void (*device)(const cl_icd_dispatch *cl, cl_device_id device, const char *section);
};

static void tell_platform(const cl_icd_dispatch *cl, cl_platform_id platform, const char *section,
                          cl_uint device_count)
{
    for (size_t index = 0; index < LENGTH(platform_queries); index++) {
        union answer answer = {0};
        if (!cl->clGetPlatformInfo(platform, platform_queries[index].code, sizeof answer - 1,
                                   &answer, NULL))
            tell_answer(section, &platform_queries[index], &answer);
    }
    probe_tell(section, "devices", "%u", device_count);
}

static void tell_device(const cl_icd_dispatch *cl, cl_device_id device, const char *section)
{
    for (size_t index = 0; index < LENGTH(device_queries); index++) {
        union answer answer = {0};
        if (!cl->clGetDeviceInfo(device, device_queries[index].code, sizeof answer - 1, &answer,
                                 NULL))
            tell_answer(section, &device_queries[index], &answer);
    }
    benchmark_recall(cl, device, section);
}

// Gives the number of its devices.
static cl_uint visit_platform(const cl_icd_dispatch *cl, cl_platform_id platform, cl_uint number,
                              struct visitor visitor)
{
    cl_device_id devices[LIST_LIMIT];
    cl_uint count = 0;
    if (cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, LIST_LIMIT, devices, &count))
        count = 0;
    char section[48];
    snprintf(section, sizeof section, "Platform %u", number);
    if (visitor.platform)
        visitor.platform(cl, platform, section, count);
    for (cl_uint device = 0; device < count && device < LIST_LIMIT; device++) {
        snprintf(section, sizeof section, "Device %u.%u", number, device);
        visitor.device(cl, devices[device], section);
    }
    return count;
}

static bool visit_platforms(struct visitor visitor, struct error *error)
{
    cl_icd_dispatch loader;
    if (!opencl_loader_open(&loader, error))
        return false;
    cl_platform_id platforms[LIST_LIMIT];
    cl_uint count = 0;
    if (loader.clGetPlatformIDs(LIST_LIMIT, platforms, &count) || !count)
        return fail_with_remedy(
            error,
            dlopen("libnvidia-opencl.so.1", RTLD_LAZY)
                ? "NVIDIA's is there: put the line libnvidia-opencl.so.1 in "
                  "/etc/OpenCL/vendors/nvidia.icd"
                : "install your GPU's, or one for the CPU, such as pocl-opencl-icd",
            "the loader finds no OpenCL driver");
    bool has_device = false;
    for (cl_uint index = 0; index < count && index < LIST_LIMIT; index++)
        has_device |= visit_platform(&loader, platforms[index], index, visitor) > 0;
    return has_device ||
           fail_with_remedy(error,
                            "check that you may open /dev/dri/renderD*, /dev/kfd or /dev/nvidia*",
                            "no OpenCL platform has a device");
}

void probe_opencl(void)
{
    struct error error;
    AUTO_FREE char *agent = NULL;
    probe_tell_measurement("OpenCL tracing",
                           visit_platforms((struct visitor){tell_platform, tell_device}, &error) &&
                               file_find_companion(AGENT_NAME, &agent, &error),
                           &error);
}

void probe_ceilings(void)
{
    struct error error;
    if (!visit_platforms((struct visitor){.device = benchmark_device}, &error))
        probe_tell_measurement("ceilings", false, &error);
}
