// Prints the nanoseconds that one operation takes, as the program sees it.
//
//     overhead call|argument|enqueue THREADS COUNT [floor]
//
// With `floor` the program does the least that any tracer must: for a call, two timestamps and a
// store to a ring; for an enqueue, a profiled event whose four times it reads.
#include "api/opencl.h"
#include "base/clock.h"
#include "base/processor.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define THREAD_LIMIT 64
#define BATCH 500
#define RING_WORDS 65536

static cl_device_id device;
static cl_context context;
static cl_program program;
static const char *operation;
static long count;
static bool is_floor;
static pthread_barrier_t start_line;
static __thread volatile uint64_t ring[RING_WORDS];

static void check(cl_int status)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "overhead: OpenCL error %d\n", status);
        exit(1);
    }
}

static void make_calls(cl_kernel kernel, cl_mem buffer, long call_count)
{
    bool sets_argument = strcmp(operation, "argument") == 0;
    for (long index = 0; index < call_count; index++) {
        cl_uint units;
        if (is_floor)
            ring[2 * index % RING_WORDS] = processor_ticks();
        check(sets_argument ? clSetKernelArg(kernel, 0, sizeof buffer, &buffer)
                            : clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units,
                                              &units, NULL));
        if (is_floor)
            ring[2 * index % RING_WORDS + 1] = processor_ticks();
    }
}

static void enqueue_batch(cl_command_queue queue, cl_kernel kernel)
{
    cl_event events[BATCH];
    for (int index = 0; index < BATCH; index++)
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, &(size_t){1}, 0, NULL,
                                     is_floor ? &events[index] : NULL));
    check(clFinish(queue));
    for (int index = 0; is_floor && index < BATCH; index++) {
        for (cl_uint stamp = CL_PROFILING_COMMAND_QUEUED; stamp <= CL_PROFILING_COMMAND_END;
             stamp++)
            check(clGetEventProfilingInfo(events[index], stamp, 8, &(cl_ulong){0}, NULL));
        check(clReleaseEvent(events[index]));
    }
}

static void *work(void *elapsed_ns)
{
    cl_int status;
    bool enqueues = strcmp(operation, "enqueue") == 0;
    cl_command_queue queue =
        clCreateCommandQueue(context, device, is_floor ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    cl_mem buffer = clCreateBuffer(context, 0, 64, NULL, &status);
    cl_kernel kernel = clCreateKernel(program, "touch", &status);
    check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    if (enqueues)
        enqueue_batch(queue, kernel);
    pthread_barrier_wait(&start_line);
    int64_t start_ns = clock_now_ns();
    for (long done = 0; enqueues && done < count; done += BATCH)
        enqueue_batch(queue, kernel);
    make_calls(kernel, buffer, enqueues ? 0 : count);
    *(int64_t *)elapsed_ns = clock_now_ns() - start_ns;
    return NULL;
}

int main(int argc, char **argv)
{
    long thread_count = argc > 3 ? strtol(argv[2], NULL, 10) : 0;
    if (thread_count < 1 || thread_count > THREAD_LIMIT)
        return 2;
    operation = argv[1];
    count = strtol(argv[3], NULL, 10);
    is_floor = argc > 4;
    cl_platform_id platform;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    const char *source = "kernel void touch(global int *data) { *data = 1; }";
    program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    pthread_t threads[THREAD_LIMIT];
    int64_t elapsed_ns[THREAD_LIMIT];
    pthread_barrier_init(&start_line, NULL, (unsigned)thread_count);
    for (long index = 0; index < thread_count; index++)
        pthread_create(&threads[index], NULL, work, &elapsed_ns[index]);
    double total_ns = 0;
    for (long index = 0; index < thread_count; index++) {
        pthread_join(threads[index], NULL);
        total_ns += (double)elapsed_ns[index];
    }
    printf("%f\n", total_ns / (double)(thread_count * count));
    return 0;
}
