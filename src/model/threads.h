// What each thread was doing, from the kernel's record of its switches.
#pragma once

#include "base/map.h"
#include "capture/cpu_tables.h"
#include "model/run.h"

// A state lasts until the next change, or to the end of the run.
struct state_change {
    int64_t time_ns;
    uint32_t stack; // where it was blocked, as stored (see stacks_checked_id); 0 where not seen
    int16_t cpu;    // -1 where unknown
    uint8_t state;  // enum thread_state
};

struct thread_history {
    int64_t pid;
    int64_t tid;
    ARRAY(struct state_change) changes; // in the order of time; no two alike in a row
};

struct thread_histories {
    ARRAY(struct thread_history) all; // in the order first seen
    struct map by_id;
    int64_t end_ns;
};

const struct thread_histories *model_threads(struct model *model) NEVER_NULL;

const char *thread_state_name(enum thread_state state);

static inline uint64_t thread_key(int64_t pid, int64_t tid)
{
    return (uint64_t)pid << 32 | (uint32_t)tid;
}

// NULL where the capture has no switch of it.
const struct thread_history *threads_find(const struct thread_histories *threads, int64_t pid,
                                          int64_t tid);

// The index of the change in force at this time; 0 before the first.
size_t thread_change_at(const struct thread_history *thread, int64_t time_ns);

static inline struct span thread_span(const struct thread_histories *threads,
                                      const struct thread_history *thread, size_t index)
{
    const struct state_change *change = &thread->changes.items[index];
    int64_t end_ns = index + 1 < thread->changes.count ? change[1].time_ns : threads->end_ns;
    return (struct span){change->time_ns, GREATER(end_ns, change->time_ns)};
}
