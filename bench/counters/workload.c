// workload KERNELS.cl apart|together ROUNDS: runs the kernels on the first GPU; prints the seconds.
// Apart, each runs ROUNDS times with a pause after each; together, they take turns without one.
#include "launches.h"

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/file.h"

#include <CL/cl.h>
#include <err.h>

#define ROW(name, items) {#name, items},

static struct launch {
    const char *name;
    size_t item_count;
    cl_kernel kernel;
} launches[] = {EACH_LAUNCH(ROW)};

static cl_command_queue prepare(const char *source)
{
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL))
        errx(1, "the first OpenCL platform has no GPU");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL))
        errx(1, "the kernels do not build");
    cl_mem buffers[2];
    for (size_t index = 0; index < LENGTH(buffers); index++) {
        buffers[index] = clCreateBuffer(context, CL_MEM_READ_WRITE, BUFFER_BYTES, NULL, NULL);
        clEnqueueFillBuffer(queue, buffers[index], &(int){0}, 4, 0, BUFFER_BYTES, 0, NULL, NULL);
    }
    for (struct launch *launch = launches; launch < launches + LENGTH(launches); launch++) {
        launch->kernel = clCreateKernel(program, launch->name, NULL);
        for (cl_uint index = 0; index < LENGTH(buffers); index++)
            clSetKernelArg(launch->kernel, index, sizeof(cl_mem), &buffers[index]);
    }
    clFinish(queue);
    return queue;
}

int main(int argc, char **argv)
{
    AUTO(buffer_free) struct buffer source = {0};
    if (argc != 4 || !file_read(argv[1], 1 << 20, &source, &(struct error){0}))
        errx(2, "usage: workload KERNELS.cl apart|together ROUNDS");
    cl_command_queue queue = prepare(source.data);
    bool is_apart = strcmp(argv[2], "apart") == 0;
    size_t rounds = strtoul(argv[3], NULL, 10);
    int64_t start_ns = clock_now_ns();
    for (size_t step = 0; step < rounds * LENGTH(launches); step++) {
        const struct launch *launch = &launches[is_apart ? step / rounds : step % LENGTH(launches)];
        if (clEnqueueNDRangeKernel(queue, launch->kernel, 1, NULL, &launch->item_count,
                                   &(size_t){GROUP_SIZE}, 0, NULL, NULL))
            errx(1, "%s cannot be enqueued", launch->name);
        if (is_apart) {
            clFinish(queue);
            usleep(3000);
        }
    }
    int status = clFinish(queue);
    printf("%.6f\n", (double)(clock_now_ns() - start_ns) / 1e9);
    return status != 0;
}
