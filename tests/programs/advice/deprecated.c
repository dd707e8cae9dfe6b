// The near miss calls the successor.
#include "scene.h"

static void play(struct setup *setup, bool trips)
{
    cl_event event;
    CHECK(trips ? clEnqueueMarker(setup->queue, &event)
                : clEnqueueMarkerWithWaitList(setup->queue, 0, NULL, &event));
    CHECK(clReleaseEvent(event));
}
