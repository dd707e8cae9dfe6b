// The near miss gives the writes a queue of their own.
#include "scene.h"

static void play(struct setup *setup, bool trips)
{
    const char *data = large_data();
    cl_command_queue copier = make_queue(setup);
    cl_mem input = make_buffer(setup, CL_MEM_READ_ONLY, LARGE_BYTES);
    set_step(setup->kernel, setup->buffer, 1, LONG_ROUNDS / 4);
    for (int round = 0; round < 30; round++) {
        write_buffer(trips ? setup->queue : copier, input, CL_FALSE, LARGE_BYTES, data);
        enqueue_step(setup->queue, setup->kernel, NULL, NULL);
    }
    CHECK(clFinish(copier));
    CHECK(clReleaseCommandQueue(copier));
    CHECK(clReleaseMemObject(input));
}
