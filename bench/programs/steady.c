// steady ROUNDS: for each line of input, runs 40 equal kernels of ROUNDS steps, and prints their
// result and the nanoseconds that a cheap call takes.
#include "../../tests/programs/opencl/support.h"
#include "base/clock.h"

#define CALL_COUNT 200000

static double time_a_call(cl_device_id device)
{
    cl_uint units;
    int64_t best_ns = INT64_MAX;
    for (int attempt = 0; attempt < 5; attempt++) {
        int64_t start_ns = clock_now_ns();
        for (int index = 0; index < CALL_COUNT; index++)
            CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
        int64_t elapsed_ns = clock_now_ns() - start_ns;
        best_ns = elapsed_ns < best_ns ? elapsed_ns : best_ns;
    }
    return (double)best_ns / CALL_COUNT;
}

int main(int argc, char **argv)
{
    struct setup setup = set_up(0);
    add_kernel(&setup);
    set_step(setup.kernel, setup.buffer, 1, (cl_uint)strtoul(argv[argc - 1], NULL, 10));
    char line[16];
    do {
        cl_uint result;
        for (int index = 0; index < 40; index++)
            enqueue_step(setup.queue, setup.kernel, NULL, NULL);
        CHECK(
            clEnqueueReadBuffer(setup.queue, setup.buffer, CL_TRUE, 0, 4, &result, 0, NULL, NULL));
        printf("%u %f\n", result, time_a_call(setup.device));
        fflush(stdout);
    } while (fgets(line, sizeof line, stdin));
    return 0;
}
