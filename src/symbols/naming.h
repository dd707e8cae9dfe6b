// Flushes a stack store on a thread of its own. Reading a module's symbols can take seconds, in
// which a recorder must still pause, resume and end on time, and an import can go on unwinding.
#pragma once

#include "symbols/stack_store.h"

#include <pthread.h>
#include <semaphore.h>

struct naming {
    struct stack_store *store;
    int64_t interval_ns;
    pthread_t thread;
    bool has_thread;
    sem_t stop;
};

void naming_start(struct naming *naming, struct stack_store *store, int64_t interval_ns);

// Comes before the store's last flush. Does nothing to one that is all zeros.
void naming_stop(struct naming *naming);
