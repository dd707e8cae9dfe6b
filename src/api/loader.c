#include "api/loader.h"

#include "api/calls.h"

#include <dlfcn.h>

#define LOADER_NAME "libOpenCL.so.1"

bool opencl_loader_open(cl_icd_dispatch *functions, struct error *error)
{
    *functions = (cl_icd_dispatch){0};
    void *library = dlopen(LOADER_NAME, RTLD_NOW);
    for (size_t index = 0; library && index < opencl_call_count; index++)
        if (opencl_calls[index].slot != NO_SLOT)
            ((void **)functions)[opencl_calls[index].slot] =
                dlsym(library, opencl_calls[index].name);
    return (functions->clGetPlatformIDs && functions->clGetPlatformInfo &&
            functions->clGetDeviceIDs && functions->clGetDeviceInfo) ||
           fail_with_remedy(error,
                            "install the loader, such as Debian's ocl-icd-libopencl1, and a driver",
                            "there is no usable " LOADER_NAME);
}
