// Blurs a 32 x 16 picture whose pixels count 0, 1, 2... and checks the result, which is wrong:
// blur.cl has a bug. docs/debugger.md finds it.
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS // so that it runs on OpenCL 1.2 drivers too
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define WIDTH 32
#define HEIGHT 16
#define TILE 8

__asm__(".pushsection .rodata\nkernel_source: .incbin \"" KERNEL_FILE "\"\n.byte 0\n.popsection");
extern const char kernel_source[] __attribute__((visibility("hidden")));

static void check(cl_int status, const char *step)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "blur: %s failed with OpenCL error %d\n", step, status);
        exit(2);
    }
}

static cl_kernel build_kernel(cl_context context)
{
    cl_int status;
    const char *source = kernel_source;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "making the program");
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "building the program");
    cl_kernel kernel = clCreateKernel(program, "blur", &status);
    check(status, "making the kernel");
    clReleaseProgram(program);
    return kernel;
}

static void blur(cl_context context, cl_command_queue queue, float *picture, float *result)
{
    cl_int status;
    size_t size_bytes = sizeof *picture * WIDTH * HEIGHT;
    cl_mem in = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, size_bytes,
                               picture, &status);
    check(status, "making the input");
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, size_bytes, NULL, &status);
    check(status, "making the output");
    cl_kernel kernel = build_kernel(context);
    clSetKernelArg(kernel, 0, sizeof in, &in);
    clSetKernelArg(kernel, 1, sizeof out, &out);
    clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){WIDTH});
    clSetKernelArg(kernel, 3, sizeof(cl_int), &(cl_int){HEIGHT});
    const size_t global[] = {WIDTH, HEIGHT};
    const size_t local[] = {TILE, TILE};
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL), "blurring");
    check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, size_bytes, result, 0, NULL, NULL),
          "reading the result");
    clReleaseKernel(kernel);
    clReleaseMemObject(out);
    clReleaseMemObject(in);
}

static int count_mistakes(const float *picture, const float *result)
{
    int count = 0;
    for (int index = 0; index < WIDTH * HEIGHT; index++) {
        int x = index % WIDTH;
        float wanted =
            (picture[index - (x > 0)] + 2 * picture[index] + picture[index + (x < WIDTH - 1)]) / 4;
        if (result[index] != wanted && !count++)
            printf("out[%d] is %g, but should be %g\n", index, result[index], wanted);
    }
    return count;
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "making a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "making a queue");

    static float picture[WIDTH * HEIGHT];
    static float result[WIDTH * HEIGHT];
    for (int index = 0; index < WIDTH * HEIGHT; index++)
        picture[index] = (float)index;
    blur(context, queue, picture, result);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);

    int mistakes = count_mistakes(picture, result);
    printf("%d of %d pixels are wrong\n", mistakes, WIDTH * HEIGHT);
    return mistakes > 0;
}
