// Programs for the debugger to stop. The first argument names one.
#include "support.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>

#define THREAD_COUNT 6
#define ROUNDS 10

static struct setup setup;
static const char *argument;

static cl_kernel build(const char *source, const char *name)
{
    cl_program program = MADE(clCreateProgramWithSource(setup.context, 1, &source, NULL, &status));
    CHECK(clBuildProgram(program, 0, NULL, "-I .", NULL, NULL));
    cl_kernel kernel = MADE(clCreateKernel(program, name, &status));
    CHECK(clReleaseProgram(program));
    CHECK(clSetKernelArg(kernel, 0, sizeof setup.buffer, &setup.buffer));
    return kernel;
}

static void print_first(void)
{
    cl_uint first;
    CHECK(clEnqueueReadBuffer(setup.queue, setup.buffer, CL_TRUE, 0, sizeof first, &first, 0, NULL,
                              NULL));
    printf("first %u\n", first);
}

static void release_all(void)
{
    CHECK(clReleaseKernel(setup.kernel));
    CHECK(clReleaseProgram(setup.program));
    CHECK(clReleaseMemObject(setup.buffer));
    CHECK(clReleaseCommandQueue(setup.queue));
    CHECK(clReleaseContext(setup.context));
}

// The elements become 1, 4, 13, 40 and 121.
static void steps(void)
{
    for (int round = 0; round < 5; round++)
        enqueue_step(setup.queue, setup.kernel, NULL, NULL);
    print_first();
    release_all();
}

static void make_and_forget(void)
{
    MADE(clCreateBuffer(setup.context, CL_MEM_READ_WRITE, 3000, NULL, &status));
}

static void faults(void)
{
    printf("status %d\n", clSetKernelArg(setup.kernel, 9, sizeof(cl_int), &(cl_int){0}));
    cl_program program = MADE(
        clCreateProgramWithSource(setup.context, 1, &(const char *){"#error oops"}, NULL, &status));
    printf("status %d\n", clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    CHECK(clReleaseProgram(program));
    make_and_forget();
    release_all();
}

// An int that looks like a NaN comes first; then only the third `divide` reaches 0 / 0, in item 5.
static void nans(void)
{
    cl_kernel mask =
        build("kernel void mask(global int *out) { out[get_global_id(0)] = -1; }", "mask");
    enqueue_step(setup.queue, mask, NULL, NULL);
    cl_kernel divide = build("typedef float real;\n"
                             "kernel void divide(global real *out, int turn) {\n"
                             "    real part = turn == 2 && get_global_id(0) == 5 ? 0 : 2;\n"
                             "    out[get_global_id(0)] = part / part;\n"
                             "}\n",
                             "divide");
    for (cl_int turn = 0; turn < 4; turn++) {
        CHECK(clSetKernelArg(divide, 1, sizeof turn, &turn));
        enqueue_step(setup.queue, divide, NULL, NULL);
    }
    CHECK(clFinish(setup.queue));
}

// Runs the kernel `run` of the source in the argument.
static void source(void)
{
    enqueue_step(setup.queue, setup.kernel, NULL, NULL);
    enqueue_step(setup.queue, build(argument, "run"), NULL, NULL);
    print_first();
}

static void binary(void)
{
    size_t size;
    CHECK(clGetProgramInfo(setup.program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *code = malloc(size);
    CHECK(clGetProgramInfo(setup.program, CL_PROGRAM_BINARIES, sizeof code, &code, NULL));
    setup.program = MADE(clCreateProgramWithBinary(setup.context, 1, &setup.device, &size,
                                                   (const unsigned char **)&code, NULL, &status));
    free(code);
    CHECK(clBuildProgram(setup.program, 0, NULL, NULL, NULL, NULL));
    setup.kernel = MADE(clCreateKernel(setup.program, "advance", &status));
    set_step(setup.kernel, setup.buffer, 1, 1);
    steps();
}

static void memory(void)
{
    cl_short numbers[24];
    cl_uchar pixels[3][4][4];
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++)
        numbers[index] = (cl_short)(100 - 10 * (int)index);
    for (size_t index = 0; index < sizeof pixels; index++)
        ((cl_uchar *)pixels)[index] = (cl_uchar)(5 * index);
    MADE(clCreateBuffer(setup.context, CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR, sizeof numbers,
                        numbers, &status));
    MADE(clCreateImage(setup.context, CL_MEM_COPY_HOST_PTR,
                       &(cl_image_format){CL_BGRA, CL_UNORM_INT8},
                       &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 4, 3}, pixels, &status));
    // Long enough to be under way at the next call.
    set_step(setup.kernel, setup.buffer, 1, 100000);
    enqueue_step(setup.queue, setup.kernel, NULL, NULL);
    print_first();
}

static void poke(volatile int *place)
{
    *place = 1; // NOLINT(clang-analyzer-core.*): it is meant to crash
}

static void crash(void)
{
    poke((int *)16);
}

static void give_up(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

// On a stack of its own, as a crash reporter is.
static void reported(void)
{
    static char room[1 << 17];
    sigaltstack(&(stack_t){room, 0, sizeof room}, NULL);
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_handler = give_up, .sa_flags = SA_ONSTACK | SA_NODEFER},
              NULL);
    crash();
}

static atomic_int callback_count;

static void CL_CALLBACK call_back(cl_event event, cl_int state, void *data)
{
    (void)data;
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    callback_count++;
}

static void *open_gate(void *gate)
{
    CHECK(clRetainEvent(gate));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

// Each dispatch waits for a user event that another thread sets, and has a callback that calls.
static void *work(void *result)
{
    static const cl_uint zeros[ITEM_COUNT];
    cl_command_queue queue = MADE(clCreateCommandQueue(setup.context, setup.device, 0, &status));
    cl_kernel kernel = MADE(clCreateKernel(setup.program, "advance", &status));
    cl_mem buffer = MADE(
        clCreateBuffer(setup.context, CL_MEM_COPY_HOST_PTR, sizeof zeros, (void *)zeros, &status));
    set_step(kernel, buffer, 1, 1);
    for (int round = 0; round < ROUNDS; round++) {
        cl_event gate = MADE(clCreateUserEvent(setup.context, &status));
        cl_event done;
        pthread_t opener;
        pthread_create(&opener, NULL, open_gate, gate);
        enqueue_step(queue, kernel, gate, &done);
        CHECK(clSetEventCallback(done, CL_COMPLETE, call_back, NULL));
        CHECK(clWaitForEvents(1, &done));
        pthread_join(opener, NULL);
    }
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(cl_uint), result, 0, NULL, NULL));
    return NULL;
}

static void threads(void)
{
    pthread_t workers[THREAD_COUNT];
    cl_uint results[THREAD_COUNT];
    cl_uint sum = 0;
    for (size_t index = 0; index < THREAD_COUNT; index++)
        pthread_create(&workers[index], NULL, work, &results[index]);
    for (size_t index = 0; index < THREAD_COUNT; index++) {
        pthread_join(workers[index], NULL);
        sum += results[index];
    }
    while (callback_count < THREAD_COUNT * ROUNDS)
        usleep(1000);
    printf("sum %u\n", sum);
}

// The dispatches wait for something that this very thread does later. They make 1 and then 10.
static void gated(void)
{
    cl_event gate = MADE(clCreateUserEvent(setup.context, &status));
    enqueue_step(setup.queue, setup.kernel, gate, NULL);
    set_step(setup.kernel, setup.buffer, 7, 1);
    enqueue_step(setup.queue, setup.kernel, NULL, &(cl_event){0});
    set_step(setup.kernel, setup.buffer, 99, 1);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    print_first();
}

// Until there is input.
static void loop(void)
{
    puts("ready");
    fflush(stdout);
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 1) <= 0) {
        set_step(setup.kernel, setup.buffer, 1, 1);
        enqueue_step(setup.queue, setup.kernel, NULL, NULL);
        CHECK(clFinish(setup.queue));
    }
    puts("done");
}

// In a call that fails if it is so much as stopped.
static void idle(void)
{
    struct epoll_event event = {EPOLLIN};
    int watcher = epoll_create1(0);
    epoll_ctl(watcher, EPOLL_CTL_ADD, STDIN_FILENO, &event);
    puts("ready");
    fflush(stdout);
    printf("woke with %d\n", epoll_wait(watcher, &event, 1, -1));
}

static void take_signal(int number)
{
    callback_count = number;
}

static void signals(void)
{
    signal(SIGUSR1, take_signal);
    raise(SIGUSR1);
    printf("handled %d\n", callback_count);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {{"steps", steps},     {"faults", faults},    {"nans", nans},
                  {"source", source},   {"memory", memory},    {"crash", crash},
                  {"threads", threads}, {"gated", gated},      {"loop", loop},
                  {"idle", idle},       {"signals", signals},  {"abort", abort},
                  {"binary", binary},   {"reported", reported}};
    argument = argc > 2 ? argv[2] : "";
    setup = set_up(0);
    add_kernel(&setup);
    for (size_t index = 0; argc > 1 && index < sizeof scenes / sizeof *scenes; index++)
        if (!strcmp(argv[1], scenes[index].name))
            scenes[index].run();
    return 0;
}
