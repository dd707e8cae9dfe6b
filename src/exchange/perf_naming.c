#include "exchange/perf_naming.h"

#include "base/clock.h"

#define INTERVAL_NS (2 * NS_PER_MS)

static void *name_frames(void *argument)
{
    struct naming *naming = argument;
    for (;;) {
        struct timespec until = clock_timespec(clock_read_ns(CLOCK_MONOTONIC) + INTERVAL_NS);
        if (sem_clockwait(&naming->stop, CLOCK_MONOTONIC, &until) == 0)
            return NULL;
        stack_store_flush(naming->store, false);
    }
}

void naming_start(struct naming *naming, struct stack_store *store)
{
    naming->store = store;
    sem_init(&naming->stop, 0, 0);
    naming->has_thread = pthread_create(&naming->thread, NULL, name_frames, naming) == 0;
}

void naming_finish(struct naming *naming)
{
    sem_post(&naming->stop);
    if (naming->has_thread)
        pthread_join(naming->thread, NULL);
    sem_destroy(&naming->stop);
    stack_store_flush(naming->store, true);
}
