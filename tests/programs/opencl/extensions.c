// Calls the mock driver's extension functions, with every platform present.
#include "support.h"

int main(void)
{
    cl_platform_id platforms[8];
    cl_uint count;
    CHECK(clGetPlatformIDs(8, platforms, &count));
    for (cl_uint index = 0; index < count; index++) {
        long (*weigh)(long, long, long, long, long, long, long, long, long, long, long, long) =
            clGetExtensionFunctionAddressForPlatform(platforms[index], "clWeighMOCK");
        if (!weigh)
            continue;
        clTerminateContextKHR_fn terminate =
            clGetExtensionFunctionAddressForPlatform(platforms[index], "clTerminateContextKHR");
        printf("%ld %d\n", weigh(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12), terminate(NULL));
    }
    return 0;
}
