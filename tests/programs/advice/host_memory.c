// The near miss maps the same buffer.
#include "scene.h"

static void play(struct setup *setup, bool trips)
{
    const char *data = large_data();
    cl_mem buffer = make_buffer(setup, CL_MEM_ALLOC_HOST_PTR, LARGE_BYTES);
    for (int round = 0; round < 7; round++) {
        if (trips) {
            write_buffer(setup->queue, buffer, CL_FALSE, LARGE_BYTES, data);
            continue;
        }
        void *mapped = MADE(clEnqueueMapBuffer(setup->queue, buffer, CL_TRUE, CL_MAP_WRITE, 0,
                                               LARGE_BYTES, 0, NULL, NULL, &status));
        memcpy(mapped, data, LARGE_BYTES);
        CHECK(clEnqueueUnmapMemObject(setup->queue, buffer, mapped, 0, NULL, NULL));
    }
    // The rule judges copies that outlast 20 typical launches. On a busy machine the driver's
    // thread loses its core between most of the long ones, but not between these.
    for (int round = 0; round < 60; round++)
        write_buffer(setup->queue, setup->buffer, CL_FALSE, 4, data);
    CHECK(clReleaseMemObject(buffer));
}
