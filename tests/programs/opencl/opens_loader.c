// Reaches OpenCL through dlopen, and closes and opens the loader many times first.
#include "support.h"

#include <dlfcn.h>

int main(void)
{
    printf("visible before: %d\n", dlsym(RTLD_DEFAULT, "clGetPlatformIDs") != NULL);
    for (int round = 0; round < 100; round++)
        dlclose(dlopen("libOpenCL.so.1", RTLD_NOW));
    void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_DEEPBIND);
    __typeof__(clGetPlatformIDs) *list = dlsym(loader, "clGetPlatformIDs");
    __typeof__(clGetPlatformInfo) *ask = dlvsym(loader, "clGetPlatformInfo", "OPENCL_1.0");
    cl_platform_id platform;
    char name[256];
    CHECK(list(1, &platform, NULL));
    CHECK(ask(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    puts(name);
    return 0;
}
