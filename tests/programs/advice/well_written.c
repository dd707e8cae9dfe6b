// Uploads once, enqueues its kernels without waiting, and reads the result.
#include "scene.h"

static void play(struct setup *setup, bool trips)
{
    (void)trips;
    static cl_uint data[ITEM_COUNT];
    write_buffer(setup->queue, setup->buffer, CL_TRUE, sizeof data, data);
    set_step(setup->kernel, setup->buffer, 1, LONG_ROUNDS / 4);
    for (int round = 0; round < 20; round++)
        enqueue_step(setup->queue, setup->kernel, NULL, NULL);
    CHECK(clEnqueueReadBuffer(setup->queue, setup->buffer, CL_TRUE, 0, sizeof data, data, 0, NULL,
                              NULL));
}
