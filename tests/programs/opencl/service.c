// service [MODE]: works until its input ends, checking each result against the host's, and that it
// sees no sign of profiling. A line of input makes it run 10 kernels and say so.
//   busy       in-order queue, all the time        idle     only on a line of input
//   unordered  out-of-order queue, user events     late     starts OpenCL at the first line
//   allocator, loader   busy, beside threads that do nothing but malloc, or dlopen
//   shared     busy, beside threads that count in the same in-order queue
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

// Two of these kernels running at once would lose a count.
static void *count_in_shared_queue(void *argument)
{
    static const char *source = "kernel void advance(global volatile uint *total) {"
                                "    uint seen = *total;"
                                "    for (int round = 0; round < 2000; round++) total[1] = round;"
                                "    *total = seen + 1; }";
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static cl_kernel kernel;
    static cl_mem total;
    static _Atomic cl_uint enqueued;
    pthread_mutex_lock(&lock);
    if (!kernel) {
        cl_program program =
            MADE(clCreateProgramWithSource(setup.context, 1, &source, NULL, &status));
        CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        kernel = MADE(clCreateKernel(program, "advance", &status));
        total =
            MADE(clCreateBuffer(setup.context, CL_MEM_COPY_HOST_PTR, 8, (cl_uint[2]){0}, &status));
        CHECK(clSetKernelArg(kernel, 0, sizeof total, &total));
    }
    pthread_mutex_unlock(&lock);
    for (;;) {
        for (int index = 0; index < 20; index++, enqueued++) {
            CHECK(clRetainCommandQueue(setup.queue));
            CHECK(clEnqueueTask(setup.queue, kernel, 0, NULL, NULL));
            CHECK(clReleaseCommandQueue(setup.queue));
        }
        cl_uint at_least = enqueued;
        cl_uint counted;
        CHECK(clEnqueueReadBuffer(setup.queue, total, CL_TRUE, 0, 4, &counted, 0, NULL, NULL));
        require(counted >= at_least, "kernels of an in-order queue overlapped");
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
    void *(*side_work)(void *) = !strcmp(mode, "allocator") ? allocate
                                 : !strcmp(mode, "loader")  ? load
                                 : !strcmp(mode, "shared")  ? count_in_shared_queue
                                                            : NULL;
    for (int index = 0; side_work && index < 2; index++)
        pthread_create(&thread, NULL, side_work, NULL);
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
