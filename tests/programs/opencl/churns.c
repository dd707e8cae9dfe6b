// churns: makes and releases 1,000 buffers for each line of input, and runs a kernel at its end.
// The kernel outlives its program, and a buffer of 12,345 bytes lives until the first line.
#include "support.h"

int main(void)
{
    struct setup setup = set_up(0);
    add_kernel(&setup);
    CHECK(clReleaseProgram(setup.program));
    cl_mem early = MADE(clCreateBuffer(setup.context, 0, 12345, NULL, &status));
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    for (char byte; read(STDIN_FILENO, &byte, 1) == 1; puts("ready")) {
        if (early)
            CHECK(clReleaseMemObject(early));
        early = NULL;
        for (int index = 0; index < 1000; index++)
            CHECK(clReleaseMemObject(MADE(clCreateBuffer(setup.context, 0, 777, NULL, &status))));
    }
    set_step(setup.kernel, setup.buffer, 1, 1);
    enqueue_step(setup.queue, setup.kernel, NULL, NULL);
    CHECK(clFinish(setup.queue));
}
