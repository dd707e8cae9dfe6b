// The near miss blocks too, but only while setting up.
#include "scene.h"

static void play(struct setup *setup, bool trips)
{
    const char *data = large_data();
    cl_mem input = make_buffer(setup, CL_MEM_READ_ONLY, LARGE_BYTES / 16);
    for (int round = 0; round < 30; round++) {
        write_buffer(setup->queue, input, trips || round < 2, LARGE_BYTES / 16, data);
        enqueue_step(setup->queue, setup->kernel, NULL, NULL);
    }
    CHECK(clReleaseMemObject(input));
}
