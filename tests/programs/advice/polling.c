// The near miss sleeps between its questions.
#include "scene.h"

static void play(struct setup *setup, bool trips)
{
    cl_event event = MADE(clCreateUserEvent(setup->context, &status));
    for (int round = 0; round < 300; round++) {
        cl_int state;
        CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
        if (!trips)
            usleep(50);
    }
    CHECK(clSetUserEventStatus(event, CL_COMPLETE));
    CHECK(clReleaseEvent(event));
}
