// What the agent keeps for a command queue. One is never freed: a later queue with the same handle
// takes it over.
#pragma once

#include "agent/call.h"

#include <pthread.h>

// A command whose times are still to be collected. We hold a reference to its event.
struct pending {
    cl_event event;
    uint64_t serial;       // 0 once its times are written
    struct object *shared; // the event's entry, where the program has the event too
    unsigned link_number;
    enum timing_method method;
    cl_event fences[2];
};

struct pending_list {
    struct pending *items;
    size_t first; // those before it are done
    size_t end;
    size_t capacity;
};

enum profiling {
    PROFILING_OFF,
    PROFILING_BY_PROGRAM,
    PROFILING_FORCED,   // by us, when the queue was made; the program must not see it
    PROFILING_SWITCHED, // by us, after an attach; to be switched off again
};

struct queue {
    cl_command_queue handle;
    const cl_icd_dispatch *driver;
    cl_command_queue_properties properties; // without the profiling flag
    _Atomic enum profiling profiling;

    // How the program asked for it, where we forced profiling.
    struct queue_recipe {
        const struct binding *binding;
        uint64_t arguments[REGISTER_ARGUMENT_COUNT];
        cl_properties list[QUEUE_PROPERTY_WORDS];
    } recipe;

    // Never held during a call of the driver, which may be running a callback that wants it.
    pthread_mutex_t lock;
    struct pending_list incoming;

    // Owned by the thread that has set `is_harvesting`.
    atomic_bool is_harvesting;
    struct pending_list polled;
    size_t peeked_count; // at its front, timed but not let go of

    atomic_size_t pending_count;
    atomic_size_t harvest_at_count;
    atomic_bool was_harvested;
    atomic_bool is_waited_on_elsewhere; // another queue's commands wait for its events

    // For shadow.c. The lock is recursive, since a driver may run a callback inside an enqueue.
    pthread_mutex_t order_lock;
    struct shadow *shadow;
    atomic_int blocking_count;
    atomic_bool has_tried_switching;
    atomic_int retains; // less releases, since we met it

    struct queue *next;
};

// Only ever grows at the front.
extern struct queue *_Atomic all_queues;

// NULL when memory has run out.
struct queue *queue_register(const struct route *route, cl_command_queue handle, bool is_forced);

struct queue *queue_find(uint64_t handle);
bool queue_is_on_platform(const struct queue *queue, const char *platform_name);
void queues_reset_after_fork(void);

static inline bool queue_hides_profiling(const struct queue *queue)
{
    return queue && queue->profiling >= PROFILING_FORCED;
}

static inline cl_command_queue_properties queue_program_properties(const struct queue *queue)
{
    return queue->properties |
           (queue->profiling == PROFILING_BY_PROGRAM ? CL_QUEUE_PROFILING_ENABLE : 0);
}
