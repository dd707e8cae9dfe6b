// The near miss launches many too, but longer ones.
#include "scene.h"

static void play(struct setup *setup, bool trips)
{
    set_step(setup->kernel, setup->buffer, 1, trips ? 0 : LONG_ROUNDS * 2);
    for (int round = 0; round < (trips ? 2000 : 120); round++)
        CHECK(clEnqueueNDRangeKernel(setup->queue, setup->kernel, 1, NULL, &(size_t){64},
                                     &(size_t){64}, 0, NULL, NULL));
}
