// The near miss does the same host work with a command under way.
#include "scene.h"

#include "base/clock.h"

__attribute__((noinline)) static void prepare_next_frame(int64_t duration_ns)
{
    int64_t end_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) + duration_ns;
    while (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        for (volatile int spin = 0; spin < 100000; spin++)
            continue;
}

static void play(struct setup *setup, bool trips)
{
    for (int round = 0; round < 3; round++) {
        cl_event gate = MADE(clCreateUserEvent(setup->context, &status));
        int64_t start_ns = clock_now_ns();
        // The rule measures gaps in typical launches. One that must wake the driver's threads takes
        // milliseconds on a busy machine; those behind it do not.
        for (int step = 0; step < 9; step++)
            enqueue_step(setup->queue, setup->kernel, step ? NULL : gate, NULL);
        if (!trips)
            prepare_next_frame(50 * NS_PER_MS);
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
        CHECK(clFinish(setup->queue));
        if (trips && round < 2)
            prepare_next_frame(50 * NS_PER_MS + clock_now_ns() - start_ns);
        CHECK(clReleaseEvent(gate));
    }
}
