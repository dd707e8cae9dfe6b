// The near miss has groups of one too, but only one work-item.
#include "scene.h"

static void play(struct setup *setup, bool trips)
{
    cl_mem buffer = make_buffer(setup, CL_MEM_READ_WRITE, 16 * BUFFER_BYTES);
    set_step(setup->kernel, buffer, 1, LONG_ROUNDS);
    CHECK(clEnqueueNDRangeKernel(setup->queue, setup->kernel, 1, NULL,
                                 &(size_t){trips ? 16 * ITEM_COUNT : 1}, &(size_t){1}, 0, NULL,
                                 NULL));
    CHECK(clReleaseMemObject(buffer));
}
