// The near miss allocates as often, but needs all its buffers at once.
#include "scene.h"

static void play(struct setup *setup, bool trips)
{
    cl_mem buffers[20];
    for (int round = 0; round < 20; round++) {
        buffers[round] = make_buffer(setup, CL_MEM_READ_WRITE, 8192);
        if (trips)
            CHECK(clReleaseMemObject(buffers[round]));
    }
    for (int round = 0; !trips && round < 20; round++)
        CHECK(clReleaseMemObject(buffers[round]));
}
