// An OpenCL device, with a context and a queue.
#pragma once

#include <CL/cl.h>
#include <stdbool.h>

struct device {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    bool shares_with_opengl;
    char name[256];
};

// Prefers the device that drives the current OpenGL context, then any GPU, then any other.
struct device device_open(bool may_share);
void device_close(struct device *device);

cl_program device_build(const struct device *device, const char *source, const char *flags);

// Exits unless the OpenCL call succeeded.
void check(cl_int status, const char *step);
