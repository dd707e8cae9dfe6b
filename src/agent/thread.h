// What the agent keeps for each thread that calls it. A thread that ends leaves it to the next.
#pragma once

#include "agent/ring.h"
#include "base/cleanup.h"

#define READABLE_PAGE_COUNT 64

// A function and a place that calls it. The recorder learns each once; a call then names its index.
struct site {
    uint64_t caller;
    const void *function;
};

struct thread {
    struct ring ring;
    unsigned link_number;           // of the link that the ring belongs to
    unsigned depth;                 // hooks that the thread is inside
    unsigned open_calls;            // those among them that were recorded
    unsigned callback_depth;        // of events' callbacks, where the driver may be waiting for it
    const struct route *route;      // of the innermost
    bool is_introduced;             // the ring has named this thread
    atomic_llong callback_start_ns; // of the outermost; 0 outside any
    unsigned site_count;
    unsigned site_generation;
    uint64_t readable_pages[READABLE_PAGE_COUNT];
    struct thread *next;
    atomic_bool is_taken;
    struct site sites[SITE_LIMIT];
};

// Only the thread itself writes it. Whoever sees 0 there also sees all that its hooks have done.
static inline void thread_set_depth(struct thread *thread, unsigned depth)
{
    __atomic_store_n(&thread->depth, depth, __ATOMIC_RELEASE);
}

extern __thread struct thread *current_thread;

struct thread *thread_take(void);
bool thread_prepare_ring(struct thread *thread);
bool threads_any_inside_hook(const struct thread *except);
bool threads_any_in_callback_since(int64_t clock_ns);
void threads_forget_after_fork(void);

// NULL only when memory has run out.
static inline struct thread *thread_current(void)
{
    return LIKELY(current_thread) ? current_thread : thread_take();
}

// Whether a record may be written to the thread's ring now. The link must be live.
static inline bool thread_can_write(struct thread *thread)
{
    bool is_current =
        thread->link_number == atomic_load_explicit(&recorder_link.number, memory_order_relaxed);
    return (LIKELY(is_current && thread->is_introduced) || thread_prepare_ring(thread)) &&
           ring_has_room(&thread->ring);
}

// Writes the record if the link is live, and counts it if it must be dropped.
void thread_write(struct thread *thread, const struct record *record);

void thread_write_gap(struct thread *thread, const char *reason, const char *remedy);

// Notes the time since `start_ticks` as our cost, if it is long enough to matter.
void thread_write_overhead(struct thread *thread, uint64_t start_ticks);

// A thread's place among the hooks, saved while the agent works outside any hook or runs a
// callback.
struct visit {
    struct thread *thread;
    unsigned depth;
    const struct route *route;
};

static inline struct visit thread_visit(struct thread *thread, unsigned depth)
{
    if (!thread)
        return (struct visit){0};
    struct visit visit = {thread, thread->depth, thread->route};
    thread_set_depth(thread, depth);
    thread->route = NULL;
    return visit;
}

static inline void thread_end_visit(const struct visit *visit)
{
    if (visit->thread) {
        thread_set_depth(visit->thread, visit->depth);
        visit->thread->route = visit->route;
    }
}

// Until the scope ends, OpenCL calls are the agent's own and are not traced...
#define AS_AGENT(thread)                                                                           \
    AUTO(thread_end_visit) UNUSED struct visit as_agent = thread_visit(thread, 1)
// ...or are the program's own, whatever hooks the thread is inside.
#define AS_PROGRAM(thread)                                                                         \
    AUTO(thread_end_visit) UNUSED struct visit as_program = thread_visit(thread, 0)

bool thread_probe_pages(struct thread *thread, uint64_t address, size_t size_bytes);

// A driver may refuse a call before it follows a bad pointer, so we must not follow it first.
static inline bool thread_can_read(struct thread *thread, uint64_t address, size_t size_bytes)
{
    uint64_t page = address / PAGE_BYTES;
    return LIKELY(thread->readable_pages[page % READABLE_PAGE_COUNT] == ~page &&
                  size_bytes <= PAGE_BYTES - address % PAGE_BYTES) ||
           thread_probe_pages(thread, address, size_bytes);
}
