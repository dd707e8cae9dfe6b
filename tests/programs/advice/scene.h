// A program that is faultless but for its `play`, which trips one rule or narrowly misses it.
#pragma once

#include "../opencl/support.h"

// A kernel of this many rounds takes far longer than its launch.
#define LONG_ROUNDS 20000
#define LARGE_BYTES ((size_t)16 << 20)

static void play(struct setup *setup, bool trips);

static inline void write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                size_t size_bytes, const void *data)
{
    CHECK(clEnqueueWriteBuffer(queue, buffer, blocks, 0, size_bytes, data, 0, NULL, NULL));
}

static inline cl_mem make_buffer(const struct setup *setup, cl_mem_flags flags, size_t size_bytes)
{
    return MADE(clCreateBuffer(setup->context, flags, size_bytes, NULL, &status));
}

static inline cl_command_queue make_queue(const struct setup *setup)
{
    return MADE(clCreateCommandQueueWithProperties(setup->context, setup->device, NULL, &status));
}

// Data that is in memory, and not all zeros.
static inline char *large_data(void)
{
    static char data[LARGE_BYTES];
    return memset(data, 1, sizeof data);
}

// The argument is `trip` or `miss`.
int main(int argc, char **argv)
{
    struct setup setup = {0};
    CHECK(clGetPlatformIDs(1, &setup.platform, NULL));
    CHECK(clGetDeviceIDs(setup.platform, CL_DEVICE_TYPE_ALL, 1, &setup.device, NULL));
    setup.context = MADE(clCreateContext(NULL, 1, &setup.device, NULL, NULL, &status));
    setup.queue = make_queue(&setup);
    setup.buffer = make_buffer(&setup, CL_MEM_READ_WRITE, BUFFER_BYTES);
    add_kernel(&setup);
    play(&setup, argc > 1 && strcmp(argv[1], "trip") == 0);
    CHECK(clFinish(setup.queue));
    CHECK(clReleaseKernel(setup.kernel));
    CHECK(clReleaseProgram(setup.program));
    CHECK(clReleaseMemObject(setup.buffer));
    CHECK(clReleaseCommandQueue(setup.queue));
    CHECK(clReleaseContext(setup.context));
    return 0;
}
