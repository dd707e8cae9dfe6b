// service [MODE]: works until its input ends, checking each result against the host's, and that it
// sees no sign of profiling. A line of input makes it run 10 kernels and say so.
//   busy       in-order queue, all the time        idle     only on a line of input
//   unordered  out-of-order queue, user events     late     starts OpenCL at the first line
//   allocator, loader   busy, beside threads that do nothing but malloc, or dlopen
//   plain      no OpenCL and no waiting: one thread in and out of malloc
#include "support.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/epoll.h>

static struct setup setup;
static cl_uint expected;
static bool is_unordered;

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "service: %s\n", what);
        exit(97);
    }
}

static void run_in_order(void)
{
    for (cl_uint amount = 1; amount <= 10; amount++) {
        set_step(setup.kernel, setup.buffer, amount, 100);
        enqueue_step(setup.queue, setup.kernel, NULL, NULL);
        for (int round = 0; round < 100; round++)
            expected = expected * 3 + amount;
    }
}

// The second half is enqueued first, behind a user event that is set only after the first half has
// been waited for: any order that a tracer imposed would deadlock, or change the result.
static void run_out_of_order(void)
{
    cl_event gate = MADE(clCreateUserEvent(setup.context, &status));
    cl_event last[2] = {NULL, gate};
    for (cl_uint step = 0; step < 10; step++) {
        cl_event before = last[step < 5];
        set_step(setup.kernel, setup.buffer, (step + 5) % 10, 1);
        enqueue_step(setup.queue, setup.kernel, before, &last[step < 5]);
        if (before && before != gate)
            CHECK(clReleaseEvent(before));
        expected = expected * 3 + step;
    }
    CHECK(clWaitForEvents(1, &last[0]));
    cl_command_queue queue;
    cl_ulong stamp;
    CHECK(clGetEventInfo(last[0], CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL));
    require(queue == setup.queue, "an event belongs to another queue");
    require(clGetEventProfilingInfo(last[0], CL_PROFILING_COMMAND_END, 8, &stamp, NULL),
            "profiled");
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(setup.queue));
    CHECK(clReleaseEvent(gate) | clReleaseEvent(last[0]) | clReleaseEvent(last[1]));
}

static void work(void)
{
    if (!setup.queue) {
        setup = set_up(is_unordered ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
        add_kernel(&setup);
    }
    (is_unordered ? run_out_of_order : run_in_order)();
    cl_uint result;
    cl_bitfield properties;
    CHECK(clEnqueueReadBuffer(setup.queue, setup.buffer, CL_TRUE, 400, 4, &result, 0, NULL, NULL));
    CHECK(clGetCommandQueueInfo(setup.queue, CL_QUEUE_PROPERTIES, 8, &properties, NULL));
    require(result == expected, "wrong result");
    require(!(properties & CL_QUEUE_PROFILING_ENABLE), "the queue is profiled");
}

// Keeps a floating-point sum in registers and a value in errno, which a borrowing must not disturb.
static void *allocate(void *argument)
{
    static __thread void *volatile blocks[64];
    double sum = 0;
    for (size_t count = 1;; count++) {
        free(blocks[count % 64]);
        blocks[count % 64] = malloc(count * 7919 % 20000);
        errno = 4321;
        for (int step = 0; step < 8; step++) {
            sum += 0.125;
            __asm__ volatile("" : "+x"(sum));
        }
        require(sum == (double)count && *(volatile int *)&errno == 4321, "registers changed");
    }
    return argument;
}

static void *load(void *argument)
{
    for (;;) {
        void *library = dlopen("libresolv.so.2", RTLD_NOW);
        require(library, "dlopen failed");
        dlclose(library);
    }
    return argument;
}

int main(int argc, char **argv)
{
    const char *mode = argv[argc - 1];
    bool waits = strcmp(mode, "idle") == 0 || strcmp(mode, "late") == 0;
    is_unordered = strcmp(mode, "unordered") == 0;
    if (strcmp(mode, "late") != 0 && strcmp(mode, "plain") != 0)
        work();
    pthread_t thread;
    for (int index = 0; index < 2 && (!strcmp(mode, "allocator") || !strcmp(mode, "loader"));
         index++)
        pthread_create(&thread, NULL, *mode == 'a' ? allocate : load, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    if (strcmp(mode, "plain") == 0)
        allocate(NULL);
    int watcher = epoll_create1(0);
    epoll_ctl(watcher, EPOLL_CTL_ADD, STDIN_FILENO, &(struct epoll_event){EPOLLIN});
    for (char byte;;) {
        int ready = epoll_wait(watcher, &(struct epoll_event){0}, 1, waits ? -1 : 0);
        require(ready >= 0, "a wait was interrupted");
        if (ready && read(STDIN_FILENO, &byte, 1) != 1)
            _exit(0);
        work();
        if (ready)
            puts("ready");
    }
}
