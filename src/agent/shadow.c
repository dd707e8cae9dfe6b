#include "agent/shadow.h"

#include "agent/properties.h"
#include "agent/service.h"
#include "base/clock.h"
#include "protocol/channel.h"

#include <errno.h>

struct shadow {
    cl_command_queue queue;
    cl_mem scratch; // for fences to fill
};

static void let_go(const struct queue *queue, struct shadow *shadow)
{
    if (shadow && shadow->queue)
        queue->driver->clReleaseCommandQueue(shadow->queue);
    if (shadow && shadow->scratch)
        queue->driver->clReleaseMemObject(shadow->scratch);
    free(shadow);
}

static struct shadow *create_shadow(const struct queue *queue)
{
    const cl_icd_dispatch *driver = queue->driver;
    void *get_info = driver->clGetCommandQueueInfo;
    cl_context context = (cl_context)properties_ask_number(get_info, queue->handle,
                                                           CL_QUEUE_CONTEXT, sizeof context);
    cl_device_id device = (cl_device_id)properties_ask_number(get_info, queue->handle,
                                                              CL_QUEUE_DEVICE, sizeof device);
    struct shadow *shadow = context && device ? calloc(1, sizeof *shadow) : NULL;
    if (!shadow)
        return NULL;
    cl_int status;
    shadow->queue = driver->clCreateCommandQueue(
        context, device, queue->properties | CL_QUEUE_PROFILING_ENABLE, &status);
    if (shadow->queue)
        shadow->scratch = driver->clCreateBuffer(context, 0, sizeof(cl_uint), NULL, &status);
    if (shadow->scratch)
        return shadow;
    let_go(queue, shadow);
    return NULL;
}

void shadow_drop(struct queue *queue)
{
    pthread_mutex_lock(&queue->order_lock);
    let_go(queue, TAKE(queue->shadow));
    enum profiling switched = PROFILING_SWITCHED;
    if (atomic_compare_exchange_strong(&queue->profiling, &switched, PROFILING_OFF)) {
        queue->driver->clSetCommandQueueProperty(queue->handle, CL_QUEUE_PROFILING_ENABLE, CL_FALSE,
                                                 NULL);
        queue->driver->clReleaseCommandQueue(queue->handle);
    }
    queue->has_tried_switching = false;
    pthread_mutex_unlock(&queue->order_lock);
}

// OpenCL 1.1 withdrew this function. NVIDIA's still works; others' may end the process with
// "not implemented", so it is not tried there.
static bool can_switch(const struct queue *queue)
{
    return queue->driver->clSetCommandQueueProperty && queue_is_on_platform(queue, "NVIDIA CUDA");
}

static void set_up(struct thread *thread, struct queue *queue)
{
    const cl_icd_dispatch *driver = queue->driver;
    queue->has_tried_switching = true;
    service_start();
    if (can_switch(queue) && !driver->clSetCommandQueueProperty(
                                 queue->handle, CL_QUEUE_PROFILING_ENABLE, CL_TRUE, NULL)) {
        // Held, so that it is still there to be switched back.
        driver->clRetainCommandQueue(queue->handle);
        queue->profiling = PROFILING_SWITCHED;
        return;
    }
    queue->shadow =
        driver->clCreateCommandQueue && driver->clEnqueueFillBuffer ? create_shadow(queue) : NULL;
    if (!queue->shadow)
        thread_write_gap(thread, "a queue was made without profiling, and the driver gave no other",
                         "record the program from its start");
}

// Markers and barriers mean something only on their own queue, and the rest are tied to it.
static bool can_move(const struct call *call)
{
    enum command_kind kind = call->binding->row->command;
    return kind >= KIND_KERNEL && kind <= KIND_MIGRATE;
}

// A command that is ordered and fails as any other does. A marker is not: PoCL's waits for every
// earlier command of an out-of-order queue, and Intel's passes on an earlier command's failure.
static cl_event enqueue_fence(const struct queue *queue, const struct shadow *shadow, cl_uint count,
                              const cl_event *events)
{
    static const cl_uint zero;
    cl_event fence = NULL;
    cl_int status = queue->driver->clEnqueueFillBuffer(
        queue->handle, shadow->scratch, &zero, sizeof zero, 0, sizeof zero, count, events, &fence);
    return status == CL_SUCCESS ? fence : NULL;
}

// Holds the command back as the program's queue would have. A bad wait list fails here, and then
// the real call gives the program its error.
static cl_event enqueue_gate(const struct call *call, const struct queue *queue,
                             const struct shadow *shadow)
{
    cl_uint count = (cl_uint)call_known(call, KNOWN_EVENTS, -1);
    const cl_event *events = (const cl_event *)call_known(call, KNOWN_EVENTS, 0);
    cl_event gate = !count == !events ? enqueue_fence(queue, shadow, count, events) : NULL;
    if (gate)
        queue->driver->clFlush(queue->handle);
    return gate;
}

// Never blocking: the fence that follows must be in place while the program waits.
static void enqueue_on_shadow(struct call *call, const struct shadow *shadow, cl_event gate)
{
    const int16_t *known = call->plan->known;
    const struct {
        int index;
        uint64_t word;
    } changes[] = {
        {known[KNOWN_QUEUE], (uint64_t)shadow->queue},
        {known[KNOWN_EVENTS] - 1, 1},
        {known[KNOWN_EVENTS], (uint64_t)&gate},
        {known[KNOWN_NEW_EVENT], (uint64_t)&call->enqueue.own_event},
        {known[KNOWN_BLOCKING], CL_FALSE},
    };
    uint64_t originals[LENGTH(changes)] = {0};
    for (size_t change = 0; change < LENGTH(changes) && changes[change].index >= 0; change++) {
        originals[change] = *call_word(call, (size_t)changes[change].index);
        *call_word(call, (size_t)changes[change].index) = changes[change].word;
    }
    call_real(call);
    for (size_t change = 0; change < LENGTH(changes) && changes[change].index >= 0; change++)
        *call_word(call, (size_t)changes[change].index) = originals[change];
}

// False where nothing was enqueued.
static bool enqueue_fenced(struct call *call, const struct queue *queue)
{
    cl_event *fences = call->enqueue.fences;
    if (!(fences[0] = enqueue_gate(call, queue, queue->shadow)))
        return false;
    enqueue_on_shadow(call, queue->shadow, fences[0]);
    call->enqueue.is_shadowed = call->status == CL_SUCCESS;
    if (!call->enqueue.is_shadowed)
        return true;
    queue->driver->clFlush(queue->shadow->queue);
    // Out of resources, only waiting can keep the queue's order.
    if (!(fences[1] = enqueue_fence(queue, queue->shadow, 1, &call->enqueue.own_event))) {
        queue->driver->clRetainEvent(fences[1] = call->enqueue.own_event);
        queue->driver->clWaitForEvents(1, &fences[1]);
    }
    return true;
}

// The second fence stands in for the command. Both fences are held until the command is timed:
// PoCL 3.1 crashes when an event that nobody holds fails.
static void hand_over(struct call *call, const cl_icd_dispatch *driver)
{
    cl_event *wanted = (cl_event *)call_known(call, KNOWN_NEW_EVENT, 0);
    cl_event *fences = call->enqueue.fences;
    if (call->enqueue.is_shadowed && (cl_bool)call_known(call, KNOWN_BLOCKING, 0))
        call_set_status(call, driver->clWaitForEvents(1, &fences[1]));
    if (wanted && call->status == CL_SUCCESS) {
        driver->clRetainEvent(*wanted = fences[1]);
        call->enqueue.stands_for =
            (cl_command_type)properties_ask_number(driver->clGetEventInfo, call->enqueue.own_event,
                                                   CL_EVENT_COMMAND_TYPE, sizeof(cl_command_type));
    }
    cl_event held[] = {fences[0], fences[1],
                       call->enqueue.is_shadowed ? call->enqueue.own_event : NULL};
    for (size_t index = 0; call->status != CL_SUCCESS && index < LENGTH(held); index++)
        if (held[index])
            driver->clReleaseEvent(held[index]);
}

// Threads whose blocking commands overlap would keep each other from being shadowed for ever. In
// order, this one would wait behind the earlier ones anyway, so it lets them end first.
static void await_blocking_commands(const struct call *call, const struct queue *queue)
{
    if (!queue->blocking_count || !(cl_bool)call_known(call, KNOWN_BLOCKING, 0) ||
        queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return;
    int saved_errno = errno;
    int64_t deadline_ns = clock_now_ns() + NS_PER_SECOND;
    while (queue->blocking_count && clock_now_ns() < deadline_ns)
        futex_sleep(100 * NS_PER_US);
    errno = saved_errno;
}

// A command of another thread that landed between the fences would run beside the shadowed one. So
// all go under the lock, but for blocking ones; and while one of those is under way, none is
// shadowed.
bool shadow_enqueue(struct call *call, struct queue *queue, bool wants_times)
{
    if (wants_times && queue->profiling == PROFILING_OFF)
        await_blocking_commands(call, queue);
    pthread_mutex_lock(&queue->order_lock);
    wants_times = wants_times && link_mode() == MODE_RECORDING;
    if (wants_times && !queue->has_tried_switching)
        set_up(call->thread, queue);
    bool is_profiled = queue->profiling != PROFILING_OFF;
    bool is_fenced = wants_times && queue->shadow && can_move(call) && !queue->blocking_count &&
                     enqueue_fenced(call, queue);
    bool is_direct = !is_profiled && !is_fenced;
    bool blocks = is_direct && (cl_bool)call_known(call, KNOWN_BLOCKING, 0);
    queue->blocking_count += blocks;
    if (is_direct && !blocks)
        call_real(call);
    pthread_mutex_unlock(&queue->order_lock);
    if (blocks) {
        call_real(call);
        queue->blocking_count--;
    }
    if (is_fenced)
        hand_over(call, queue->driver);
    return !is_profiled;
}

void shadow_drop_all(void)
{
    for (struct queue *queue = all_queues; queue; queue = queue->next)
        shadow_drop(queue);
}
