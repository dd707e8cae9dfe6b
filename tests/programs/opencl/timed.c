// Runs kernels on every device, on in-order and out-of-order queues, and prints each one's time as
// the driver gives it. One command stays behind a user event until the others have been waited for.
#include "support.h"

static void print_duration(cl_event event)
{
    cl_ulong start;
    cl_ulong end;
    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    printf("%lu\n", (unsigned long)(end - start));
    CHECK(clReleaseEvent(event));
}

static void run_on(struct setup setup)
{
    setup.context = MADE(clCreateContext(NULL, 1, &setup.device, NULL, NULL, &status));
    setup.buffer = MADE(clCreateBuffer(setup.context, 0, BUFFER_BYTES, NULL, &status));
    add_kernel(&setup);
    cl_command_queue queues[2];
    for (int index = 0; index < 2; index++)
        queues[index] = MADE(clCreateCommandQueue(setup.context, setup.device,
                                                  CL_QUEUE_PROFILING_ENABLE | index, &status));
    cl_event gate = MADE(clCreateUserEvent(setup.context, &status));
    cl_event events[3];
    enqueue_step(queues[0], setup.kernel, NULL, &events[0]);
    enqueue_step(queues[1], setup.kernel, events[0], &events[1]);
    enqueue_step(queues[1], setup.kernel, gate, &events[2]);
    CHECK(clFlush(queues[0]));
    CHECK(clWaitForEvents(1, &events[1]));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(queues[1]));
    for (int index = 0; index < 3; index++)
        print_duration(events[index]);
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id devices[8];
    cl_uint count;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 8, devices, &count));
    for (cl_uint index = 0; index < count; index++)
        run_on((struct setup){platform, devices[index]});
    return 0;
}
