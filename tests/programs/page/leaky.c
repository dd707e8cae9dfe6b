// Runs one kernel, and makes buffers in a loop that it never releases.
#include <CL/cl.h>

static const char *source = "kernel void halve(global float *values)\n"
                            "{\n"
                            "    values[get_global_id(0)] /= 2;\n"
                            "}\n";

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 1;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "halve", NULL);
    for (int round = 0; round < 20; round++) {
        cl_mem leak = clCreateBuffer(context, CL_MEM_READ_WRITE, 1 << 20, 0, 0); // never released
        clSetKernelArg(kernel, 0, sizeof(cl_mem), &leak);
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){4096}, NULL, 0, NULL, NULL);
    }
    return clFinish(queue) || clReleaseKernel(kernel) || clReleaseProgram(program) ||
           clReleaseCommandQueue(queue) || clReleaseContext(context);
}
