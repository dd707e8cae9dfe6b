#include "agent/harvest.h"

#include "agent/manners.h"
#include "base/clock.h"

#include <sched.h>

// Commands are also collected as more are enqueued, which bounds the events that we hold. Seldom:
// on NVIDIA, a poll between enqueues costs hundreds of microseconds.
#define HARVEST_BATCH 4096

// Unfinished commands to look past in an out-of-order queue. Without a bound, a program that waits
// for a long backlog one command at a time would take quadratic time.
#define LOOK_PAST_LIMIT 64

// On some drivers an event keeps its buffers alive, though the program has released them.
#define HELD_BYTES_LIMIT ((uint64_t)32 << 20)

// How long to wait for another thread's harvest, which may itself be waiting for this thread.
#define TURN_PATIENCE_NS (20 * NS_PER_MS)

enum occasion {
    ROUTINE,
    AWAITED,
    IN_CALLBACK,
    IN_BACKGROUND,
    LAST_CHANCE,
    ABANDONING
};

static atomic_bool has_waits_across_queues;

static bool push(struct pending_list *list, struct pending pending)
{
    if (list->end == list->capacity && list->first > list->capacity / 2) {
        list->end -= list->first;
        memmove(list->items, list->items + list->first, list->end * sizeof pending);
        list->first = 0;
    } else if (list->end == list->capacity) {
        size_t capacity = list->capacity ? list->capacity * 2 : 64;
        struct pending *items = reallocarray(list->items, capacity, sizeof pending);
        if (!items)
            return false;
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->end++] = pending;
    return true;
}

// False while the command is unfinished.
static bool read_times(const cl_icd_dispatch *driver, cl_event event, struct timing_record *timing,
                       cl_int *status)
{
    // The status must come first: for an unfinished command NVIDIA gives stale stamps, and no
    // error.
    if (driver->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *status, status,
                               NULL) != CL_SUCCESS)
        *status = CL_INVALID_EVENT;
    if (*status > CL_COMPLETE)
        return false;
    if (*status < 0)
        timing->method = TIMING_FAILED;
    for (cl_uint index = 0; *status == CL_SUCCESS && index < LENGTH(timing->stamps); index++)
        if ((*status =
                 driver->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + index,
                                                 sizeof(cl_ulong), &timing->stamps[index], NULL)))
            timing->method = TIMING_UNAVAILABLE;
    return true;
}

// Writes the command's times, once, whichever thread gets here first. False while it is unfinished.
static bool collect(struct thread *thread, const cl_icd_dispatch *driver,
                    const struct pending *pending)
{
    if (!pending->serial || (pending->shared && !pending->shared->untimed_serial))
        return true;
    struct timing_record timing = {pending->serial, pending->method};
    cl_int status;
    if (!read_times(driver, pending->event, &timing, &status))
        return false;
    if (pending->link_number == recorder_link.number &&
        (!pending->shared || atomic_exchange(&pending->shared->untimed_serial, 0)))
        thread_write(thread, &(struct record){RECORD_TIMING, .value = (uint32_t)status,
                                              RECORD_WORDS(timing)});
    return true;
}

// The second fence ends a moment after the command, whose times must not be written again
// meanwhile.
static bool awaits_fence(const struct queue *queue, struct pending *pending)
{
    cl_int status = CL_COMPLETE;
    if (pending->fences[1])
        queue->driver->clGetEventInfo(pending->fences[1], CL_EVENT_COMMAND_EXECUTION_STATUS,
                                      sizeof status, &status, NULL);
    pending->serial = 0;
    return status > CL_COMPLETE;
}

static void let_go(struct queue *queue, const struct pending *pending)
{
    struct object *stand_in =
        pending->fences[1] ? object_entry((uint64_t)pending->fences[1]) : NULL;
    if (stand_in) {
        pthread_mutex_lock(&queue->order_lock);
        stand_in->shadowed_event = NULL;
        pthread_mutex_unlock(&queue->order_lock);
    }
    if (pending->shared) {
        atomic_store_explicit(&pending->shared->untimed_serial, 0, memory_order_relaxed);
        atomic_store_explicit(&pending->shared->is_held, false, memory_order_release);
    }
    queue->driver->clReleaseEvent(pending->event);
    for (size_t index = 0; index < LENGTH(pending->fences) && pending->fences[index]; index++)
        queue->driver->clReleaseEvent(pending->fences[index]);
}

static void take_incoming(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    struct pending_list *incoming = &queue->incoming;
    if (queue->polled.first == queue->polled.end) {
        struct pending_list empty = {queue->polled.items, .capacity = queue->polled.capacity};
        queue->polled = *incoming;
        *incoming = empty;
    }
    while (incoming->first < incoming->end &&
           push(&queue->polled, incoming->items[incoming->first]))
        incoming->first++;
    if (incoming->first == incoming->end)
        incoming->first = incoming->end = 0;
    pthread_mutex_unlock(&queue->lock);
}

// Marks the finished commands at the front as timed, and leaves them in the list.
static void peek_at_queue(struct thread *thread, struct queue *queue)
{
    struct pending_list *list = &queue->polled;
    size_t index = list->first + queue->peeked_count;
    for (; index < list->end && collect(thread, queue->driver, &list->items[index]); index++)
        list->items[index].serial = 0;
    queue->peeked_count = index - list->first;
}

static void poll_queue(struct thread *thread, struct queue *queue, enum occasion occasion)
{
    bool abandons = occasion == ABANDONING || !link_is_live();
    bool is_in_order = !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    size_t look_past = is_in_order ? 0 : occasion == AWAITED ? LOOK_PAST_LIMIT : SIZE_MAX;
    struct pending_list *list = &queue->polled;
    queue->peeked_count = 0;
    size_t unfinished = 0;
    size_t end = list->first;
    for (; end < list->end && unfinished <= look_past; end++) {
        struct pending *pending = &list->items[end];
        if ((collect(thread, queue->driver, pending) && !awaits_fence(queue, pending)) ||
            abandons) {
            let_go(queue, pending);
            pending->event = NULL;
        } else {
            unfinished++;
        }
    }
    // Close the holes toward the back, so that the part not looked at stays where it is.
    size_t first = end;
    for (size_t index = end; index-- > list->first;)
        if (list->items[index].event)
            list->items[--first] = list->items[index];
    size_t done = first - list->first;
    size_t left = atomic_fetch_sub(&queue->pending_count, done) - done;
    list->first = first;
    atomic_store_explicit(&queue->harvest_at_count, left + GREATER(left / 4, (size_t)HARVEST_BATCH),
                          memory_order_relaxed);
}

static bool take_turn(struct queue *queue, bool waits)
{
    for (int64_t deadline_ns = 0; atomic_exchange(&queue->is_harvesting, true); sched_yield()) {
        if (!waits || (deadline_ns && clock_now_ns() > deadline_ns))
            return false;
        deadline_ns = deadline_ns ? deadline_ns : clock_now_ns() + TURN_PATIENCE_NS;
    }
    return true;
}

static void harvest(struct thread *thread, struct queue *queue, enum occasion occasion)
{
    if (!queue->pending_count ||
        !take_turn(queue, occasion != ROUTINE && occasion != IN_BACKGROUND))
        return;
    int saved_errno = errno;
    uint64_t start_ticks = link_ticks();
    atomic_store_explicit(&queue->was_harvested, true, memory_order_relaxed);
    take_incoming(queue);
    if (occasion == IN_CALLBACK)
        peek_at_queue(thread, queue);
    else
        poll_queue(thread, queue, occasion);
    atomic_store_explicit(&queue->is_harvesting, false, memory_order_release);
    if (occasion != IN_BACKGROUND && occasion != ABANDONING)
        thread_write_overhead(thread, start_ticks);
    errno = saved_errno;
}

static void harvest_every_queue(struct thread *thread, enum occasion occasion)
{
    for (struct queue *queue = all_queues; queue; queue = queue->next)
        harvest(thread, queue, occasion);
}

// Held by our own thread while it calls the driver, which exit must not tear down under it.
static pthread_mutex_t background_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_exiting;

// Registered after the driver has set itself up, so it runs before the driver is torn down.
static void harvest_at_exit(void)
{
    struct thread *thread = current_thread;
    is_exiting = true;
    struct timespec deadline = clock_timespec(clock_read_ns(CLOCK_REALTIME) + NS_PER_SECOND);
    if (pthread_mutex_timedlock(&background_lock, &deadline) == 0)
        pthread_mutex_unlock(&background_lock);
    // Inside a hook, exit came from a signal handler or the driver, and a lock may be held.
    if (!link_is_live() || (thread && thread->depth) || !(thread = thread_current()))
        return;
    AS_AGENT(thread);
    harvest_every_queue(thread, LAST_CHANCE);
}

void harvest_add(struct thread *thread, struct queue *queue, struct pending pending)
{
    static atomic_bool has_exit_handler;
    if (!has_exit_handler && !atomic_exchange(&has_exit_handler, true))
        atexit(harvest_at_exit);
    size_t count = ++queue->pending_count;
    pthread_mutex_lock(&queue->lock);
    bool is_kept = push(&queue->incoming, pending);
    pthread_mutex_unlock(&queue->lock);
    if (!is_kept) {
        queue->pending_count--;
        let_go(queue, &pending);
    } else if (count >= GREATER((size_t)queue->harvest_at_count, (size_t)HARVEST_BATCH)) {
        harvest(thread, queue, ROUTINE);
    }
}

void harvest_note_wait(const struct queue *waiting, struct queue *awaited)
{
    if (awaited && awaited != waiting && !awaited->is_waited_on_elsewhere)
        has_waits_across_queues = awaited->is_waited_on_elsewhere = true;
}

void harvest_queue(struct thread *thread, struct queue *queue)
{
    harvest(thread, queue, AWAITED);
}

void harvest_all(struct thread *thread)
{
    harvest_every_queue(thread, AWAITED);
}

void harvest_after_wait(struct thread *thread, struct queue *queue)
{
    harvest(thread, queue, AWAITED);
    for (struct queue *other = has_waits_across_queues ? all_queues : NULL; other;
         other = other->next)
        if (other != queue && other->is_waited_on_elsewhere)
            harvest(thread, other, AWAITED);
}

// It may lie further back than a harvest looks.
static void collect_shared(struct thread *thread, struct object *event)
{
    uint64_t serial = event->untimed_serial;
    if (serial)
        collect(thread, event->queue->driver,
                &(struct pending){(cl_event)event->handle, serial, event, event->link_number});
}

void harvest_after_event(struct thread *thread, uint64_t handle)
{
    struct object *event = object_find(handle, OBJECT_EVENT);
    if (event && event->queue) {
        harvest_after_wait(thread, event->queue);
        collect_shared(thread, event);
    }
}

void harvest_in_callback(struct thread *thread, uint64_t handle)
{
    struct object *event = object_find(handle, OBJECT_EVENT);
    if (event && event->queue) {
        harvest(thread, event->queue, IN_CALLBACK);
        collect_shared(thread, event);
    }
}

void harvest_after_memory_release(struct thread *thread, uint64_t size_bytes)
{
    static atomic_ullong released_bytes;
    if (atomic_fetch_add(&released_bytes, size_bytes) + size_bytes >= HELD_BYTES_LIMIT) {
        released_bytes = 0;
        harvest_every_queue(thread, ROUTINE);
    }
}

bool harvest_in_background(struct thread *thread, bool is_urgent)
{
    bool is_any_pending = false;
    pthread_mutex_lock(&background_lock);
    for (struct queue *queue = all_queues; queue && !is_exiting; queue = queue->next) {
        if (is_urgent || !queue->was_harvested)
            harvest(thread, queue, IN_BACKGROUND);
        queue->was_harvested = false;
        is_any_pending |= queue->pending_count != 0;
    }
    pthread_mutex_unlock(&background_lock);
    return is_any_pending;
}

void harvest_abandon_all(struct thread *thread, void (*then)(void))
{
    pthread_mutex_lock(&background_lock);
    if (!is_exiting) {
        harvest_every_queue(thread, ABANDONING);
        then();
    }
    pthread_mutex_unlock(&background_lock);
}

void harvest_reset_after_fork(void)
{
    background_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
