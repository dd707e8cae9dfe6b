// Multiplies two square matrices in a classic and an improved way, and checks both results.
//
//     matmul [SIZE]                  on the first OpenCL device: a naive and a tiled kernel
//     matmul --source FILE [SIZE]    there, with your own kernel `multiply` in their place
//     matmul --cpu [SIZE]            on the processor: two orders of the same three loops
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS // so that it runs on OpenCL 1.2 drivers too
#include <CL/cl.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TILE 16
#define REPEATS 5

static const char kernel_source[] =
    "kernel void matmul_naive(global const float *a, global const float *b, global float *c,\n"
    "                         int size)\n"
    "{\n"
    "    int column = get_global_id(0), row = get_global_id(1);\n"
    "    float sum = 0;\n"
    "    for (int k = 0; k < size; k++)\n"
    "        sum += a[row * size + k] * b[k * size + column];\n"
    "    c[row * size + column] = sum;\n"
    "}\n"
    "\n"
    "kernel void matmul_tiled(global const float *a, global const float *b, global float *c,\n"
    "                         int size)\n"
    "{\n"
    "    local float a_tile[TILE][TILE], b_tile[TILE][TILE];\n"
    "    int column = get_global_id(0), row = get_global_id(1);\n"
    "    int x = get_local_id(0), y = get_local_id(1);\n"
    "    float sum = 0;\n"
    "    for (int first = 0; first < size; first += TILE) {\n"
    "        a_tile[y][x] = a[row * size + first + x];\n"
    "        b_tile[y][x] = b[(first + y) * size + column];\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        for (int k = 0; k < TILE; k++)\n"
    "            sum += a_tile[y][k] * b_tile[k][x];\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    }\n"
    "    c[row * size + column] = sum;\n"
    "}\n";

struct matrices {
    int size;
    size_t size_bytes; // of each
    float *a;
    float *b;
    float *c;
};

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "matmul: %s\n", what);
        exit(1);
    }
}

static void check(cl_int status, const char *step)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "matmul: %s failed with OpenCL error %d\n", step, status);
        exit(1);
    }
}

// Checks the diagonal, and clears the result for the next way.
static void verify(const struct matrices *matrices, const char *way)
{
    int size = matrices->size;
    for (int index = 0; index < size; index++) {
        double wanted = 0;
        for (int k = 0; k < size; k++)
            wanted += matrices->a[index * size + k] * matrices->b[k * size + index];
        require(fabs(matrices->c[index * size + index] - wanted) <= 1e-3 * wanted, "wrong result");
    }
    printf("%s: %d x %d, correct\n", way, size, size);
    memset(matrices->c, 0, matrices->size_bytes);
}

// The inner loop walks down a column of b, to a new cache line at each step.
__attribute__((noinline)) static void multiply_classic(const float *a, const float *b, float *c,
                                                       int size)
{
    for (int row = 0; row < size; row++)
        for (int column = 0; column < size; column++)
            for (int k = 0; k < size; k++)
                c[row * size + column] += a[row * size + k] * b[k * size + column];
}

// The inner loop walks along rows.
__attribute__((noinline)) static void multiply_improved(const float *a, const float *b, float *c,
                                                        int size)
{
    for (int row = 0; row < size; row++)
        for (int k = 0; k < size; k++)
            for (int column = 0; column < size; column++)
                c[row * size + column] += a[row * size + k] * b[k * size + column];
}

static void run_on_processor(const struct matrices *matrices)
{
    multiply_classic(matrices->a, matrices->b, matrices->c, matrices->size);
    verify(matrices, "classic");
    multiply_improved(matrices->a, matrices->b, matrices->c, matrices->size);
    verify(matrices, "improved");
}

static cl_device_id find_device(void)
{
    cl_platform_id platforms[16];
    cl_uint count = 0;
    clGetPlatformIDs(16, platforms, &count);
    cl_device_id device = NULL;
    for (cl_uint index = 0; !device && index < count && index < 16; index++)
        clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    require(device, "there is no OpenCL device; install a driver such as pocl-opencl-icd");
    return device;
}

static void run_kernel(cl_command_queue queue, cl_program program, const char *name,
                       const cl_mem buffers[3], const struct matrices *matrices)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, "creating a kernel");
    for (cl_uint index = 0; index < 3; index++)
        check(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffers[index]), "setting a buffer");
    check(clSetKernelArg(kernel, 3, sizeof matrices->size, &matrices->size), "setting the size");
    size_t global[] = {matrices->size, matrices->size};
    size_t local[] = {TILE, TILE};
    for (int repeat = 0; repeat < REPEATS; repeat++)
        check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL), name);
    check(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, matrices->size_bytes, matrices->c, 0,
                              NULL, NULL),
          "reading the result");
    verify(matrices, name);
    clReleaseKernel(kernel);
}

static const char *read_source(const char *path)
{
    static char source[1 << 16];
    FILE *file = fopen(path, "r");
    require(file && fread(source, 1, sizeof source - 1, file) && feof(file),
            "cannot read the source, which may have up to 64 KiB");
    fclose(file);
    return source;
}

static void build(cl_program program, cl_device_id device)
{
    static char log[1 << 16];
    cl_int status = clBuildProgram(program, 1, &device, "-DTILE=16", NULL, NULL);
    if (status != CL_SUCCESS &&
        !clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL))
        fputs(log, stderr);
    check(status, "building the program");
}

static void run_on_device(const struct matrices *matrices, const char *source_path)
{
    cl_int status;
    cl_device_id device = find_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "creating a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "creating a queue");
    const char *source = source_path ? read_source(source_path) : kernel_source;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "creating the program");
    build(program, device);
    const float *inputs[] = {matrices->a, matrices->b, NULL};
    cl_mem buffers[3];
    for (int index = 0; index < 3; index++) {
        buffers[index] =
            clCreateBuffer(context, inputs[index] ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY,
                           matrices->size_bytes, NULL, &status);
        check(status, "creating a buffer");
        if (inputs[index])
            check(clEnqueueWriteBuffer(queue, buffers[index], CL_FALSE, 0, matrices->size_bytes,
                                       inputs[index], 0, NULL, NULL),
                  "writing an input");
    }
    run_kernel(queue, program, source_path ? "multiply" : "matmul_naive", buffers, matrices);
    if (!source_path)
        run_kernel(queue, program, "matmul_tiled", buffers, matrices);
    for (int index = 0; index < 3; index++)
        clReleaseMemObject(buffers[index]);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

int main(int argc, char **argv)
{
    bool uses_processor = argc > 1 && strcmp(argv[1], "--cpu") == 0;
    const char *source_path = argc > 2 && strcmp(argv[1], "--source") == 0 ? argv[2] : NULL;
    const char *size_text = argv[source_path ? 3 : 1 + uses_processor];
    long size = size_text ? strtol(size_text, NULL, 10) : 512;
    require(
        size >= TILE && size <= 16384 && size % TILE == 0,
        "usage: matmul [--cpu | --source FILE] [SIZE], where SIZE is a multiple of 16 up to 16384");
    size_t count = (size_t)size * (size_t)size;
    float *memory = calloc(3 * count, sizeof *memory);
    require(memory, "out of memory");
    for (size_t index = 0; index < 2 * count; index++)
        memory[index] = (float)(index % 17 + 1) / 16;
    struct matrices matrices = {(int)size, count * sizeof *memory, memory, memory + count,
                                memory + 2 * count};
    if (uses_processor)
        run_on_processor(&matrices);
    else
        run_on_device(&matrices, source_path);
    free(memory);
    return 0;
}
