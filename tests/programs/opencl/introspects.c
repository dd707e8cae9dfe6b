// Prints all that a program could use to tell that it is being traced.
#include "support.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>

#define SHOW(value) printf("%s: %ld\n", #value, (long)(value))

#define ASK(function, handle, query, type)                                                         \
    ({                                                                                             \
        type answer = 0;                                                                           \
        CHECK(function(handle, query, sizeof answer, &answer, NULL));                              \
        answer;                                                                                    \
    })

static void show_queue(cl_command_queue queue)
{
    cl_properties list[16] = {0};
    size_t size = 0;
    SHOW(ASK(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, cl_bitfield));
    SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &size));
    SHOW(size);
    SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, size, list, NULL));
    for (size_t index = 0; index < size / sizeof *list; index++)
        SHOW(list[index]);
    cl_event event;
    cl_ulong stamp;
    CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
    CHECK(clFinish(queue));
    SHOW(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof stamp, &stamp, NULL));
    CHECK(clReleaseEvent(event));
}

static void show_queues(const struct setup *setup)
{
    const cl_properties *lists[] = {
        NULL, (cl_properties[]){0}, (cl_properties[]){CL_QUEUE_PROPERTIES, 0, 0},
        (cl_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0},
        (cl_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}};
    show_queue(setup->queue);
    for (size_t index = 0; index < sizeof lists / sizeof *lists; index++) {
        cl_command_queue queue = MADE(clCreateCommandQueueWithProperties(
            setup->context, setup->device, lists[index], &status));
        show_queue(queue);
        CHECK(clReleaseCommandQueue(queue));
    }
}

// While a user event holds the command back, the driver's own references stand still.
static void show_references(const struct setup *setup)
{
    cl_event gate = MADE(clCreateUserEvent(setup->context, &status));
    cl_event event;
    enqueue_step(setup->queue, setup->kernel, gate, &event);
    enqueue_step(setup->queue, setup->kernel, NULL, NULL);
    SHOW(ASK(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT, cl_uint));
    SHOW(ASK(clGetCommandQueueInfo, setup->queue, CL_QUEUE_REFERENCE_COUNT, cl_uint));
    SHOW(ASK(clGetMemObjectInfo, setup->buffer, CL_MEM_REFERENCE_COUNT, cl_uint));
    SHOW(ASK(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE, cl_uint));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(setup->queue));
}

static void show_errors(const struct setup *setup)
{
    cl_int status;
    size_t size = ITEM_COUNT;
    void *wild = (void *)16;
    cl_event untouched = wild;
    SHOW(clGetPlatformIDs(0, NULL, NULL));
    SHOW(clFinish(NULL));
    SHOW(clReleaseMemObject(NULL));
    SHOW(clEnqueueMarker(setup->queue, NULL));
    SHOW(clEnqueueNDRangeKernel(NULL, setup->kernel, 3, wild, wild, wild, 7, wild, NULL));
    SHOW(clEnqueueNDRangeKernel(setup->queue, setup->kernel, 0, NULL, &size, NULL, 0, NULL,
                                &untouched));
    SHOW(untouched == wild);
    SHOW(clEnqueueReadBuffer(setup->queue, setup->buffer, CL_TRUE, 1, BUFFER_BYTES, &size, 0, NULL,
                             NULL));
    SHOW(clSetKernelArg(NULL, 0, 8, wild));
    SHOW(clSetKernelArg(setup->kernel, 99, 4, &size));
    SHOW(clBuildProgram(NULL, 2, wild, wild, NULL, NULL));
    SHOW(clWaitForEvents(0, NULL));
    SHOW(clSetEventCallback(NULL, CL_COMPLETE, NULL, NULL));
    SHOW(clCreateCommandQueue(setup->context, setup->device, 1 << 20, &status) || status);
    SHOW(status);
    SHOW(clCreateCommandQueueWithProperties(NULL, setup->device, wild, &status) || status);
    SHOW(status);
    SHOW(clCreateBuffer(setup->context, 0, 0, NULL, NULL) != NULL);
    SHOW(clCreateKernel(setup->program, "absent", &status) || status);
    SHOW(status);
    errno = 1234;
    SHOW(clGetDeviceInfo(setup->device, CL_DEVICE_TYPE, sizeof size, &size, NULL));
    SHOW(errno);
}

static void show_process(void)
{
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < SIGRTMIN + 2; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        printf("%d%d ", sigismember(&blocked, number), action.sa_handler == SIG_IGN);
    }
    int descriptors = 0;
    for (DIR *folder = opendir("/proc/self/fd"); folder && readdir(folder);)
        descriptors++;
    SHOW(descriptors);
}

int main(void)
{
    struct setup setup = set_up(0);
    add_kernel(&setup);
    show_references(&setup);
    show_queues(&setup);
    show_errors(&setup);
    show_process();
    return 7;
}
