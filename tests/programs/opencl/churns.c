// churns: at a line of input, releases a buffer of 12,345 bytes, makes and releases 1,000 others,
// and makes a kernel that outlives its program. It ends with the next line.
#include "support.h"

int main(void)
{
    struct setup setup = set_up(0);
    cl_mem early = MADE(clCreateBuffer(setup.context, 0, 12345, NULL, &status));
    checkpoint("ready");
    CHECK(clReleaseMemObject(early));
    for (int index = 0; index < 1000; index++)
        CHECK(clReleaseMemObject(MADE(clCreateBuffer(setup.context, 0, 777, NULL, &status))));
    add_kernel(&setup);
    CHECK(clReleaseProgram(setup.program));
    checkpoint("ready");
}
