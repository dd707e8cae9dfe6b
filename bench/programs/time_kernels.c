// Times each kernel of bench/estimate_kernels.cl on the first device, and prints NAME,NANOSECONDS.
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUFFER_WORDS ((size_t)80 << 20)
#define BUFFER_COUNT 4
#define REPEATS 9

static cl_context context;
static cl_command_queue queue;
static cl_mem buffers[BUFFER_COUNT];
static cl_mem originals[2]; // integers, floats

static void check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with %d\n", what, status);
        exit(1);
    }
}

static void make_buffers(void)
{
    static union {
        cl_uint integer;
        float real;
    } words[BUFFER_WORDS];
    cl_int status;
    for (int is_float = 0; is_float < 2; is_float++) {
        for (size_t index = 0; index < BUFFER_WORDS; index++) {
            if (is_float)
                words[index].real = (float)words[index].integer / (1 << 20);
            else
                words[index].integer = random() & 0xfffff;
        }
        originals[is_float] =
            clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof words, words, &status);
        check(status, "clCreateBuffer");
    }
    for (int index = 0; index < BUFFER_COUNT; index++)
        buffers[index] = clCreateBuffer(context, 0, sizeof words, NULL, NULL);
}

// Buffers come first, and then the values in the order that the line gives them.
static void set_arguments(cl_kernel kernel, const char *values)
{
    char type[64];
    for (cl_uint index = 0;
         clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL) == 0;
         index++) {
        int is_float = strstr(type, "float") != NULL;
        if (strchr(type, '*') && index < BUFFER_COUNT) {
            check(clEnqueueCopyBuffer(queue, originals[is_float], buffers[index], 0, 0,
                                      4 * BUFFER_WORDS, 0, NULL, NULL),
                  "clEnqueueCopyBuffer");
            check(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffers[index]), type);
        } else if (strchr(values, '=')) {
            values = strchr(values, '=') + 1;
            cl_int integer = atoi(values);
            float real = (float)integer;
            check(clSetKernelArg(kernel, index, 4, is_float ? (void *)&real : &integer), type);
        }
    }
}

static int compare_times(const void *first, const void *second)
{
    return (*(const cl_ulong *)first > *(const cl_ulong *)second) -
           (*(const cl_ulong *)first < *(const cl_ulong *)second);
}

static void time_line(cl_program program, const char *line)
{
    char set[8], name[64], global_text[64], local_text[64], values[128] = "";
    if (sscanf(line, "// %7s %63s %63s %63s %127s", set, name, global_text, local_text, values) <
            4 ||
        (strcmp(set, "fit") != 0 && strcmp(set, "check") != 0))
        return;
    size_t global[2], local[2];
    int dimensions = sscanf(global_text, "%zu,%zu", &global[0], &global[1]);
    sscanf(local_text, "%zu,%zu", &local[0], &local[1]);
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    set_arguments(kernel, values);
    cl_ulong times_ns[REPEATS];
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        cl_event event;
        cl_ulong start_ns, end_ns;
        check(
            clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, 0, NULL, &event),
            name);
        check(clFinish(queue), name);
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start_ns, &start_ns,
                                NULL);
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end_ns, &end_ns, NULL);
        times_ns[repeat] = end_ns - start_ns;
    }
    qsort(times_ns, REPEATS, sizeof *times_ns, compare_times);
    printf("%s,%lu\n", name, times_ns[REPEATS / 2]);
}

int main(void)
{
    static char source[1 << 20];
    if (!fread(source, 1, sizeof source - 1, stdin))
        check(CL_INVALID_VALUE, "reading the kernels from standard input");
    cl_platform_id platform;
    cl_device_id device;
    char device_name[256];
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    queue = clCreateCommandQueueWithProperties(context, device, properties, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, NULL);
    check(clBuildProgram(program, 1, &device, "-cl-kernel-arg-info", NULL, NULL), "clBuildProgram");
    make_buffers();
    printf("# %s\n", device_name);
    for (char *rest = source, *line; (line = strsep(&rest, "\n"));)
        time_line(program, line);
    return 0;
}
