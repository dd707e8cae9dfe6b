// Runs one kernel of replay/kernels.cl, and prints how many milliseconds the dispatch took.
// Usage: dispatch_once SOURCE KERNEL N GLOBAL_X GLOBAL_Y LOCAL_X LOCAL_Y
#include "../../tests/programs/opencl/support.h"
#include "base/clock.h"

#define VALUE_COUNT (1 << 20)

int main(int argc, char **argv)
{
    if (argc != 8)
        return 2;
    struct setup setup = set_up(0);
    cl_kernel kernel = MADE(clCreateKernel(build_file(&setup, argv[1], ""), argv[2], &status));
    static float values[VALUE_COUNT];
    for (cl_uint argument = 0; argument < 3; argument++) {
        for (size_t index = 0; index < VALUE_COUNT; index++)
            values[index] = argument < 2 ? (float)(index * 7919 % 1000) / 1000 : 0;
        cl_mem buffer = MADE(
            clCreateBuffer(setup.context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &status));
        CHECK(clSetKernelArg(kernel, argument, sizeof(cl_mem), &buffer));
    }
    size_t numbers[5];
    for (int index = 0; index < 5; index++)
        numbers[index] = strtoul(argv[3 + index], NULL, 10);
    CHECK(clSetKernelArg(kernel, 3, sizeof(cl_int), &(cl_int){(cl_int)numbers[0]}));
    int64_t start_ns = clock_now_ns();
    CHECK(clEnqueueNDRangeKernel(setup.queue, kernel, 2, NULL, numbers + 1, numbers + 3, 0, NULL,
                                 NULL));
    CHECK(clFinish(setup.queue));
    printf("dispatch_ms %.3f\n", (double)(clock_now_ns() - start_ns) / NS_PER_MS);
    return 0;
}
