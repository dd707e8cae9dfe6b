// The near miss releases as often as it retains.
#include "scene.h"

static void play(struct setup *setup, bool trips)
{
    for (int round = 0; round < 3; round++) {
        cl_mem buffer = make_buffer(setup, CL_MEM_READ_WRITE, 1024);
        CHECK(clRetainMemObject(buffer));
        CHECK(clReleaseMemObject(buffer));
        if (!trips)
            CHECK(clReleaseMemObject(buffer));
    }
    cl_event event;
    enqueue_step(setup->queue, setup->kernel, NULL, &event);
    if (!trips)
        CHECK(clReleaseEvent(event));
}
