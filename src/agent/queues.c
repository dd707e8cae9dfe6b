#include "agent/queues.h"

#include "agent/library.h"
#include "agent/properties.h"

struct queue *_Atomic all_queues;

static void init_locks(struct queue *queue)
{
    queue->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    queue->order_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

static struct queue *take_over_or_add(const struct route *route, cl_command_queue handle)
{
    for (struct queue *queue = all_queues; queue; queue = queue->next)
        if (queue->handle == handle && queue->driver == &route->real)
            return queue;
    struct queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return NULL;
    // We will call it at moments of our own choosing, as late as exit.
    if (!all_queues || all_queues->driver != &route->real)
        library_pin(route->real.clGetEventInfo);
    queue->handle = handle;
    queue->driver = &route->real;
    init_locks(queue);
    queue->next = all_queues;
    while (!atomic_compare_exchange_weak(&all_queues, &queue->next, queue))
        continue;
    return queue;
}

struct queue *queue_register(const struct route *route, cl_command_queue handle, bool is_forced)
{
    struct queue *queue = take_over_or_add(route, handle);
    if (!queue)
        return NULL;
    cl_command_queue_properties properties = properties_ask_number(
        route->real.clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES, sizeof properties);
    queue->properties = properties & ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE;
    queue->profiling = is_forced                         ? PROFILING_FORCED
                       : properties != queue->properties ? PROFILING_BY_PROGRAM
                                                         : PROFILING_OFF;
    queue->has_tried_switching = false;
    queue->retains = 0;
    return queue;
}

struct queue *queue_find(uint64_t handle)
{
    const struct object *object = object_find(handle, OBJECT_QUEUE);
    return object ? object->queue : NULL;
}

bool queue_is_on_platform(const struct queue *queue, const char *platform_name)
{
    const cl_icd_dispatch *driver = queue->driver;
    void *device = (void *)properties_ask_number(driver->clGetCommandQueueInfo, queue->handle,
                                                 CL_QUEUE_DEVICE, sizeof device);
    void *platform = device ? (void *)properties_ask_number(driver->clGetDeviceInfo, device,
                                                            CL_DEVICE_PLATFORM, sizeof platform)
                            : NULL;
    AUTO_FREE char *name =
        platform ? properties_ask_text(driver->clGetPlatformInfo, platform, CL_PLATFORM_NAME)
                 : NULL;
    return name && strcmp(name, platform_name) == 0;
}

// The parent collects these times. The events are left alone: the driver's threads are gone.
void queues_reset_after_fork(void)
{
    for (struct queue *queue = all_queues; queue; queue = queue->next) {
        init_locks(queue);
        queue->incoming.first = queue->incoming.end = queue->polled.first = queue->polled.end = 0;
        queue->pending_count = queue->peeked_count = 0;
        queue->is_harvesting = false;
        queue->shadow = NULL;
    }
}
