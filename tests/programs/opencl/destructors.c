// Releases everything with a kernel still to run, and waits for the context to go.
#include "support.h"

#include <semaphore.h>

static struct setup setup;

static void on_destroyed(cl_context context, void *semaphore)
{
    (void)context;
    CHECK(clGetDeviceInfo(setup.device, CL_DEVICE_NAME, 0, NULL, &(size_t){0}));
    sem_post(semaphore);
}

int main(void)
{
    sem_t destroyed;
    sem_init(&destroyed, 0, 0);
    setup = set_up(0);
    add_kernel(&setup);
    set_step(setup.kernel, setup.buffer, 1, 100000);
    CHECK(clSetContextDestructorCallback(setup.context, on_destroyed, &destroyed));
    enqueue_step(setup.queue, setup.kernel, NULL, NULL);
    CHECK(clFlush(setup.queue));
    CHECK(clReleaseKernel(setup.kernel) | clReleaseProgram(setup.program));
    CHECK(clReleaseMemObject(setup.buffer) | clReleaseCommandQueue(setup.queue));
    CHECK(clReleaseContext(setup.context));
    sem_wait(&destroyed);
    _exit(0);
}
