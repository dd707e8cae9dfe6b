// call_mix ROUNDS: a launch loop of ten calls a round, one of them a command with an event.
#include "../../tests/programs/opencl/support.h"

int main(int argc, char **argv)
{
    long round_count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    struct setup setup = set_up(0);
    add_kernel(&setup);
    for (long round = 1; round <= round_count; round++) {
        cl_event event;
        size_t size_bytes;
        CHECK(clRetainMemObject(setup.buffer));
        CHECK(clGetMemObjectInfo(setup.buffer, CL_MEM_SIZE, sizeof size_bytes, &size_bytes, NULL));
        CHECK(clGetKernelInfo(setup.kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size_bytes));
        set_step(setup.kernel, setup.buffer, (cl_uint)round, 1);
        enqueue_step(setup.queue, setup.kernel, NULL, &event);
        CHECK(round % 100 ? clFlush(setup.queue) : clFinish(setup.queue));
        CHECK(clReleaseEvent(event));
        CHECK(clReleaseMemObject(setup.buffer));
    }
    CHECK(clFinish(setup.queue));
    return 0;
}
