// ends_badly WAIT END: runs 100 kernels, waits for them in one way, and ends in another.
#include "support.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>

static void on_finished(cl_event event, cl_int status, void *semaphore)
{
    (void)event;
    (void)status;
    sem_post(semaphore);
}

static void wait_for(const struct setup *setup, cl_event last, const char *way)
{
    static sem_t finished;
    cl_int state = CL_QUEUED;
    CHECK(clFlush(setup->queue));
    if (strcmp(way, "finish") == 0) {
        CHECK(clFinish(setup->queue));
    } else if (strcmp(way, "event") == 0) {
        CHECK(clWaitForEvents(1, &last));
    } else if (strcmp(way, "read") == 0) {
        CHECK(
            clEnqueueReadBuffer(setup->queue, setup->buffer, CL_TRUE, 0, 4, &state, 0, NULL, NULL));
    } else if (strcmp(way, "other-queue") == 0) {
        cl_command_queue other =
            MADE(clCreateCommandQueue(setup->context, setup->device, 0, &status));
        CHECK(clEnqueueMarkerWithWaitList(other, 1, &last, NULL));
        CHECK(clFinish(other));
    } else if (strcmp(way, "callback") == 0) {
        sem_init(&finished, 0, 0);
        CHECK(clSetEventCallback(last, CL_COMPLETE, on_finished, &finished));
        sem_wait(&finished);
    } else {
        for (; state != CL_COMPLETE; usleep(1000))
            CHECK(clGetEventInfo(last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                                 NULL));
    }
}

int main(int argc, char **argv)
{
    const char *end = argv[argc - 1];
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    struct setup setup = set_up(0);
    add_kernel(&setup);
    cl_event last;
    for (int index = 0; index < 100; index++)
        enqueue_step(setup.queue, setup.kernel, NULL, index == 99 ? &last : NULL);
    wait_for(&setup, last, argv[1]);
    if (strcmp(end, "abort") == 0)
        abort();
    if (strcmp(end, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(end, "crash") == 0) {
        signal(SIGSEGV, SIG_DFL);
        clGetDeviceInfo(setup.device, CL_DEVICE_TYPE, 8, (void *)8, NULL);
    }
    if (strcmp(end, "hang") == 0) {
        cl_event never = MADE(clCreateUserEvent(setup.context, &status));
        enqueue_step(setup.queue, setup.kernel, never, &last);
        printf("%d\n", getpid());
        fflush(stdout);
        clWaitForEvents(1, &last);
    }
    _exit(3);
}
