// The near miss changes one byte each time.
#include "scene.h"

static void play(struct setup *setup, bool trips)
{
    static char data[65536];
    cl_mem input = make_buffer(setup, CL_MEM_READ_ONLY, sizeof data);
    for (int round = 0; round < 4; round++) {
        data[1000] = (char)(trips ? 0 : round);
        write_buffer(setup->queue, input, CL_TRUE, sizeof data, data);
        enqueue_step(setup->queue, setup->kernel, NULL, NULL);
    }
    CHECK(clReleaseMemObject(input));
}
