// Blocks in clFinish for a quarter of a second, until another thread lets the queue go on.
#include <CL/cl.h>
#include <pthread.h>
#include <unistd.h>

static void *open_gate(void *gate)
{
    usleep(250000);
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
        return 1;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_event gate = clCreateUserEvent(context, NULL);
    clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, open_gate, gate);
    cl_int status = clFinish(queue); // the wait
    pthread_join(thread, NULL);
    return status != CL_SUCCESS;
}
