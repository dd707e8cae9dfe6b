// Names frames on a thread of its own while records are being unwound, since reading symbols and
// debugging information takes about as long as all the rest of an import.
#pragma once

#include "symbols/stack_store.h"

#include <pthread.h>
#include <semaphore.h>

struct naming {
    struct stack_store *store;
    pthread_t thread;
    bool has_thread;
    sem_t stop;
};

void naming_start(struct naming *naming, struct stack_store *store);

// After the last stack: names what is left.
void naming_finish(struct naming *naming);
