#include "device.h"

#include "display.h"
#include "support.h"

#include <string.h>

#define PLATFORM_LIMIT 16
#define DEVICE_LIMIT 64

void check(cl_int status, const char *step)
{
    if (status != CL_SUCCESS)
        errx(1, "%s failed with OpenCL error %d", step, status);
}

static size_t list_devices(cl_device_id devices[DEVICE_LIMIT])
{
    cl_platform_id platforms[PLATFORM_LIMIT];
    cl_uint platform_count = 0;
    clGetPlatformIDs(PLATFORM_LIMIT, platforms, &platform_count);
    size_t count = 0;
    for (cl_uint index = 0; index < platform_count && index < PLATFORM_LIMIT; index++) {
        cl_uint room = DEVICE_LIMIT - count, found = 0;
        clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_ALL, room, devices + count, &found);
        count += found < room ? found : room;
    }
    return count;
}

static bool is_gpu(cl_device_id id)
{
    cl_device_type type = 0;
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return type & CL_DEVICE_TYPE_GPU;
}

static bool has_extension(cl_device_id id, const char *name)
{
    size_t size = 0;
    clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, 0, NULL, &size);
    char *extensions = allocate(size + 1, 1);
    clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, size, extensions, NULL);
    bool is_listed = strstr(extensions, name);
    free(extensions);
    return is_listed;
}

// NULL where the device cannot share, or is not the one that draws.
static cl_context create_sharing_context(cl_device_id id)
{
    if (!has_extension(id, "cl_khr_gl_sharing"))
        return NULL;
    cl_platform_id platform = NULL;
    clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    cl_context_properties properties[SHARING_PROPERTY_COUNT];
    display_sharing_properties(platform, properties);
    return clCreateContext(properties, 1, &id, NULL, NULL, NULL);
}

struct device device_open(bool may_share)
{
    cl_device_id ids[DEVICE_LIMIT];
    size_t count = list_devices(ids);
    if (!count)
        errx(1, "there is no OpenCL device; install a driver such as pocl-opencl-icd");

    struct device device = {.id = ids[0]};
    for (size_t index = 0; index < count && !device.context; index++) {
        device.context = may_share ? create_sharing_context(ids[index]) : NULL;
        if (device.context || (is_gpu(ids[index]) && !is_gpu(device.id)))
            device.id = ids[index];
    }
    device.shares_with_opengl = device.context;
    cl_int status = CL_SUCCESS;
    if (!device.context)
        device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, &status);
    check(status, "creating a context");
    device.queue = clCreateCommandQueueWithProperties(device.context, device.id, NULL, &status);
    check(status, "creating a queue");
    clGetDeviceInfo(device.id, CL_DEVICE_NAME, sizeof device.name - 1, device.name, NULL);
    return device;
}

void device_close(struct device *device)
{
    clReleaseCommandQueue(device->queue);
    clReleaseContext(device->context);
}

cl_program device_build(const struct device *device, const char *source, const char *flags)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, &status);
    check(status, "creating the program");
    if (clBuildProgram(program, 1, &device->id, flags, NULL, NULL) == CL_SUCCESS)
        return program;
    size_t size = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate(size + 1, 1);
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    errx(1, "the kernels do not build:\n%s", log);
}
