// What the OpenCL test programs have in common.
#pragma once

#include "api/opencl.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(status) check_status(status, __FILE__, __LINE__)

// For calls that give their status through a last argument named `status`.
#define MADE(call)                                                                                 \
    ({                                                                                             \
        cl_int status;                                                                             \
        __auto_type made = (call);                                                                 \
        CHECK(status);                                                                             \
        made;                                                                                      \
    })

static inline void check_status(cl_int status, const char *file, int line)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s:%d: OpenCL error %d\n", file, line, status);
        exit(99);
    }
}

#define ITEM_COUNT 1024
#define BUFFER_BYTES (ITEM_COUNT * sizeof(cl_uint))

// Each run multiplies by 3 and adds, so a result depends on the order of runs.
#define STEP_SOURCE                                                                                \
    "kernel void advance(global uint *data, uint amount, uint rounds) {\n"                         \
    "    uint value = data[get_global_id(0)];\n"                                                   \
    "    for (uint round = 0; round < rounds; round++)\n"                                          \
    "        value = value * 3 + amount;\n"                                                        \
    "    data[get_global_id(0)] = value;\n"                                                        \
    "}\n"

struct setup {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_mem buffer;
    cl_program program;
    cl_kernel kernel;
};

// Five calls.
static inline struct setup set_up(cl_command_queue_properties properties)
{
    struct setup setup = {0};
    CHECK(clGetPlatformIDs(1, &setup.platform, NULL));
    CHECK(clGetDeviceIDs(setup.platform, CL_DEVICE_TYPE_ALL, 1, &setup.device, NULL));
    setup.context = MADE(clCreateContext(NULL, 1, &setup.device, NULL, NULL, &status));
    setup.queue = MADE(clCreateCommandQueue(setup.context, setup.device, properties, &status));
    static cl_uint zeros[ITEM_COUNT];
    setup.buffer =
        MADE(clCreateBuffer(setup.context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, &status));
    return setup;
}

static inline void set_step(cl_kernel kernel, cl_mem buffer, cl_uint amount, cl_uint rounds)
{
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(clSetKernelArg(kernel, 1, sizeof amount, &amount));
    CHECK(clSetKernelArg(kernel, 2, sizeof rounds, &rounds));
}

// Six calls.
static inline void add_kernel(struct setup *setup)
{
    setup->program = MADE(
        clCreateProgramWithSource(setup->context, 1, &(const char *){STEP_SOURCE}, NULL, &status));
    CHECK(clBuildProgram(setup->program, 0, NULL, NULL, NULL, NULL));
    setup->kernel = MADE(clCreateKernel(setup->program, "advance", &status));
    set_step(setup->kernel, setup->buffer, 1, 1);
}

static inline void enqueue_step(cl_command_queue queue, cl_kernel kernel, cl_event wait,
                                cl_event *event)
{
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEM_COUNT}, &(size_t){64},
                                 wait != NULL, wait ? &wait : NULL, event));
}

// Tells the test where the program stands, and waits for a line from it.
static inline void checkpoint(const char *name)
{
    char line[64];
    puts(name);
    fflush(stdout);
    if (!fgets(line, sizeof line, stdin))
        exit(98);
}

static inline cl_program build_file(const struct setup *setup, const char *path,
                                    const char *options)
{
    static char source[1 << 18];
    FILE *file = fopen(path, "re");
    if (!file || !fread(source, 1, sizeof source - 1, file) || fclose(file) != 0)
        exit(97);
    cl_program program =
        MADE(clCreateProgramWithSource(setup->context, 1, &(const char *){source}, NULL, &status));
    CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}
