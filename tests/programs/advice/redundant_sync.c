// The near miss waits as often, but for a result each time.
#include "scene.h"

static void play(struct setup *setup, bool trips)
{
    static cl_uint result;
    set_step(setup->kernel, setup->buffer, 1, LONG_ROUNDS / 20);
    for (int round = 0; round < 30; round++) {
        enqueue_step(setup->queue, setup->kernel, NULL, NULL);
        if (!trips)
            CHECK(clEnqueueReadBuffer(setup->queue, setup->buffer, CL_FALSE, 0, sizeof result,
                                      &result, 0, NULL, NULL));
        CHECK(clFinish(setup->queue));
        if (trips)
            CHECK(clFinish(setup->queue));
    }
}
