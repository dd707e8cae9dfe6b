// The near miss makes many transfers too, but larger ones.
#include "scene.h"

static void play(struct setup *setup, bool trips)
{
    const char *data = large_data();
    cl_mem buffer = make_buffer(setup, CL_MEM_READ_WRITE, LARGE_BYTES);
    for (int round = 0; round < (trips ? 5000 : 120); round++)
        write_buffer(setup->queue, buffer, CL_FALSE, trips ? 4 : LARGE_BYTES, data);
    CHECK(clReleaseMemObject(buffer));
}
