// many_calls THREADS CALLS [wait]: each thread asks about the device CALLS times. With `wait`, that
// happens three times, with a checkpoint before each.
#include "support.h"

#include <pthread.h>

static cl_device_id device;
static long call_count;

static void *ask(void *argument)
{
    cl_uint units;
    for (long index = 0; index < call_count; index++)
        CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    return argument;
}

int __lsan_is_turned_off(void);

// The driver leaks.
__attribute__((visibility("default"))) int __lsan_is_turned_off(void)
{
    return 1;
}

int main(int argc, char **argv)
{
    long thread_count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    call_count = argc > 2 ? strtol(argv[2], NULL, 10) : 10;
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    for (int round = 0; round < (argc > 3 ? 3 : 1); round++) {
        if (argc > 3)
            checkpoint("ready");
        pthread_t threads[256];
        for (long index = 1; index < thread_count; index++)
            pthread_create(&threads[index], NULL, ask, NULL);
        ask(NULL);
        for (long index = 1; index < thread_count; index++)
            pthread_join(threads[index], NULL);
    }
    puts("done");
    return 0;
}
