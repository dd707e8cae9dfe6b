// The agent is a guest: it never exits, prints or changes errno.
#pragma once

#include "base/cleanup.h"

#include <errno.h>
#include <pthread.h>

#define EXPORTED __attribute__((visibility("default"), used))
#define RARELY_CALLED __attribute__((noinline, cold))

struct manners {
    int saved_errno;
    int cancel_state;
};

static inline struct manners manners_save(void)
{
    struct manners manners = {errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &manners.cancel_state);
    return manners;
}

static inline void manners_restore(const struct manners *manners)
{
    pthread_setcancelstate(manners->cancel_state, NULL);
    errno = manners->saved_errno;
}

// Until the scope ends, system calls neither change errno nor let the thread be cancelled.
#define MIND_MANNERS AUTO(manners_restore) UNUSED const struct manners manners = manners_save()
