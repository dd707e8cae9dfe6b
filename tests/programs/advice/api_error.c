// The near miss only asks what there is.
#include "scene.h"

static void play(struct setup *setup, bool trips)
{
    size_t size_bytes;
    cl_uint count;
    clGetDeviceInfo(setup->device, CL_DEVICE_NAME, 0, NULL, &size_bytes);
    clGetDeviceInfo(setup->device, CL_DEVICE_BOARD_NAME_AMD, 0, NULL, &size_bytes);
    clGetDeviceIDs(setup->platform, CL_DEVICE_TYPE_ACCELERATOR, 0, NULL, &count);
    for (int round = 0; trips && round < 2; round++) {
        cl_int status = clSetKernelArg(setup->kernel, 7, sizeof count, &count);
        CHECK(status != CL_INVALID_ARG_INDEX);
    }
}
