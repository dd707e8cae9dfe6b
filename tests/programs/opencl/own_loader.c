// own_loader DRIVER: does what a loader does, as a program that links one statically would.
#include "support.h"

#include <dlfcn.h>

#define LOADER_MANAGED_TAG 0x4F50454E434C3331

static cl_icd_dispatch managed_table;

static const cl_icd_dispatch *table_of(cl_platform_id platform, void *(*look_up)(const char *))
{
    cl_icd_dispatch *table = *(cl_icd_dispatch **)platform;
    if (!table || (size_t)table->clGetPlatformIDs != LOADER_MANAGED_TAG || getenv("OLD_LOADER"))
        return table;
    void *(*function_of)(cl_platform_id, const char *) =
        look_up("clIcdGetFunctionAddressForPlatformKHR");
    cl_int (*set_data)(cl_platform_id, void *) = look_up("clIcdSetPlatformDispatchDataKHR");
    managed_table.clGetPlatformInfo = function_of(platform, "clGetPlatformInfo");
    CHECK(set_data(platform, &managed_table));
    return &managed_table;
}

int main(int argc, char **argv)
{
    void *driver = dlopen(argv[argc - 1], RTLD_NOW);
    void *(*look_up)(const char *) = dlsym(driver, "clGetExtensionFunctionAddress");
    __typeof__(clGetPlatformIDs) *list = look_up("clIcdGetPlatformIDsKHR");
    cl_platform_id platform;
    CHECK(list(1, &platform, NULL));
    const cl_icd_dispatch *table = table_of(platform, look_up);
    char name[256] = "no table";
    for (int round = 0; table && round < 3; round++)
        CHECK(table->clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    puts(name);
    return 0;
}
