#include "stand_in.h"

#include "base/macros.h"

#include <stdio.h>

int cuInit(UNUSED unsigned flags)
{
    return stand_in_setting("CUDA_START_STATUS");
}

int cuDeviceGetCount(int *count)
{
    *count = 1;
    return 0;
}

int cuDeviceGetName(char *name, int size, UNUSED int device)
{
    snprintf(name, (size_t)size, "Stand-in GPU");
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, UNUSED int device)
{
    static const int values[51] = {
        [13] = 1000000, [16] = 10, [36] = 1000000, [37] = 256, [39] = 2048};
    *value = values[attribute];
    return 0;
}
