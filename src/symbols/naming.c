#include "symbols/naming.h"

#include "base/clock.h"

static void *name_frames(void *argument)
{
    struct naming *naming = argument;
    for (;;) {
        struct timespec until =
            clock_timespec(clock_read_ns(CLOCK_MONOTONIC) + naming->interval_ns);
        if (sem_clockwait(&naming->stop, CLOCK_MONOTONIC, &until) == 0)
            return NULL;
        stack_store_flush(naming->store, false);
    }
}

void naming_start(struct naming *naming, struct stack_store *store, int64_t interval_ns)
{
    *naming = (struct naming){store, interval_ns};
    sem_init(&naming->stop, 0, 0);
    naming->has_thread = pthread_create(&naming->thread, NULL, name_frames, naming) == 0;
}

void naming_stop(struct naming *naming)
{
    if (!naming->has_thread)
        return;
    sem_post(&naming->stop);
    pthread_join(naming->thread, NULL);
    sem_destroy(&naming->stop);
    naming->has_thread = false;
}
