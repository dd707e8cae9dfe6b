// A driver with one platform and no devices. MOCK_TABLE chooses its dispatch table: read-only (the
// default), `managed` by the loader as in cl_khr_icd 2.0, or `none`.
#include "api/opencl.h"

#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

static cl_int get_info(cl_platform_id platform, cl_platform_info query, size_t size, void *answer,
                       size_t *size_out)
{
    const char *text = query == CL_PLATFORM_VERSION          ? "OpenCL 3.0 mock"
                       : query == CL_PLATFORM_EXTENSIONS     ? "cl_khr_icd"
                       : query == CL_PLATFORM_ICD_SUFFIX_KHR ? "MOCK"
                                                             : "Mock";
    if (!platform || (answer && size <= strlen(text)))
        return CL_INVALID_VALUE;
    if (answer)
        memcpy(answer, text, strlen(text) + 1);
    if (size_out)
        *size_out = strlen(text) + 1;
    return CL_SUCCESS;
}

static cl_int find_no_device(void)
{
    return CL_DEVICE_NOT_FOUND;
}

// More parameters than registers, in a function that no table of ours knows.
static long weigh(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j,
                  long k, long l)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k +
           12 * l;
}

static cl_int terminate(cl_context context)
{
    return context ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

static void *look_up(cl_platform_id platform, const char *name);

static const cl_icd_dispatch table = {.clGetPlatformInfo = get_info,
                                      .clGetDeviceIDs = (void *)find_no_device,
                                      .clGetExtensionFunctionAddressForPlatform = look_up};
static const cl_icd_dispatch tagged_table = {.clGetPlatformIDs = (void *)0x4F50454E434C3331};
static const cl_icd_dispatch two_way_table = {.clGetPlatformIDs = (void *)0x4F50454E434C3331,
                                              .clGetPlatformInfo = get_info};
static const void *the_platform[2];

static cl_int list_platforms(cl_uint size, cl_platform_id *platforms, cl_uint *count)
{
    const char *kind = getenv("MOCK_TABLE");
    the_platform[0] = !kind                          ? &table
                      : strcmp(kind, "managed") == 0 ? &tagged_table
                      : strcmp(kind, "two-way") == 0 ? &two_way_table
                                                     : NULL;
    if (size && platforms)
        platforms[0] = (cl_platform_id)the_platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int set_data(cl_platform_id platform, void *data)
{
    the_platform[1] = data;
    return platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

static void *look_up(cl_platform_id platform, const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"clIcdGetPlatformIDsKHR", list_platforms},
        {"clIcdGetFunctionAddressForPlatformKHR", look_up},
        {"clIcdSetPlatformDispatchDataKHR", set_data},
        {"clGetPlatformInfo", get_info},
        {"clWeighMOCK", weigh},
        {"clTerminateContextKHR", terminate},
    };
    for (size_t index = 0; platform && index < sizeof functions / sizeof *functions; index++)
        if (strcmp(name, functions[index].name) == 0)
            return functions[index].function;
    return NULL;
}

EXPORTED void *clGetExtensionFunctionAddress(const char *func_name)
{
    return look_up((cl_platform_id)the_platform, func_name);
}
