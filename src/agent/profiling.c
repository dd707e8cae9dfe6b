// Turns profiling on for the program's queues, and keeps the program from seeing that.
#include "agent/duties.h"
#include "agent/harvest.h"
#include "agent/properties.h"
#include "agent/queues.h"
#include "agent/service.h"

#define PROPERTIES_INDEX 2

static bool takes_list(const struct call *call)
{
    return call->plan->signature.parameters[PROPERTIES_INDEX].type == TYPE_PROPERTIES;
}

// A queue on the device is the kernels', and none of our commands go through it.
static bool should_force(cl_command_queue_properties properties)
{
    return !(properties & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
}

// The words before the list's closing 0, or -1 where it is unreadable or too long.
static int measure_list(struct thread *thread, const cl_properties *list)
{
    for (int length = 0; length + 4 <= QUEUE_PROPERTY_WORDS; length += 2) {
        if (list && !thread_can_read(thread, (uint64_t)(list + length), sizeof *list))
            return -1;
        if (!list || !list[length])
            return length;
        if (!thread_can_read(thread, (uint64_t)(list + length + 1), sizeof *list))
            return -1;
    }
    return -1;
}

// Every other property, a priority hint say, stays as it is.
static bool add_profiling(struct thread *thread, const cl_properties *list, cl_properties *changed)
{
    int length = measure_list(thread, list);
    int place = length;
    for (int index = 0; list && index < length; index++) {
        changed[index] = list[index];
        if (index % 2 == 0 && list[index] == CL_QUEUE_PROPERTIES)
            place = index;
    }
    if (length < 0 || !should_force(changed[place + 1]))
        return false;
    changed[place] = CL_QUEUE_PROPERTIES;
    changed[place + 1] |= CL_QUEUE_PROFILING_ENABLE;
    return true;
}

static void perform_create(struct call *call)
{
    uint64_t *properties = call_word(call, PROPERTIES_INDEX);
    uint64_t original = *properties;
    cl_properties changed[QUEUE_PROPERTY_WORDS] = {0};
    // After an attach the hooks go away again, and then nothing could hide a flag set for good.
    bool is_wanted = link_is_live() && !link_has_option(LINK_SKIPS_DEVICE_TIMES) &&
                     !(recorder_link.is_attached && call->binding->route->is_table);
    if (is_wanted && (takes_list(call) ? add_profiling(call->thread, (void *)original, changed)
                                       : should_force(original))) {
        *properties = takes_list(call) ? (uint64_t)changed : original | CL_QUEUE_PROFILING_ENABLE;
        call_real(call);
        *properties = original;
        call->is_profiling_forced = call->result;
    }
    // If that failed, the error must be the one that the program's own request earns.
    if (!call->is_profiling_forced)
        call_real(call);
}

static void follow_create(struct call *call)
{
    struct queue *queue = call->made ? call->made->queue : NULL;
    const cl_properties *list = (const cl_properties *)*call_word(call, PROPERTIES_INDEX);
    if (queue && call->is_profiling_forced) {
        queue->recipe = (struct queue_recipe){
            call->binding, {*call_word(call, 0), *call_word(call, 1), (uint64_t)list}};
        if (takes_list(call) && list) {
            memcpy(queue->recipe.list, list,
                   (size_t)GREATER(measure_list(call->thread, list), 0) * sizeof *list);
            queue->recipe.arguments[PROPERTIES_INDEX] = (uint64_t)queue->recipe.list;
        }
    }
    if (queue && queue->profiling != PROFILING_OFF && link_is_live())
        service_start();
}

const struct duty create_queue_duty = {perform_create, follow_create};

// A queue that is made just as the program asked, or NULL.
static cl_command_queue make_twin(const struct queue *queue)
{
    return (cl_command_queue)binding_call_real(queue->recipe.binding, queue->recipe.arguments,
                                               REGISTER_ARGUMENT_COUNT);
}

// Drivers give a queue's list back each in its own way.
static void ask_twin(struct call *call, const struct queue *queue)
{
    cl_command_queue twin = make_twin(queue);
    if (twin)
        *call_word(call, 0) = (uint64_t)twin;
    call_real(call);
    if (twin)
        queue->driver->clReleaseCommandQueue(twin);
}

static void perform_query_queue(struct call *call)
{
    struct queue *queue = queue_find(call_known(call, KNOWN_QUEUE, 0));
    cl_uint query = (cl_uint)call_known(call, KNOWN_QUERY, 0);
    if (queue && query == CL_QUEUE_REFERENCE_COUNT)
        harvest_queue(call->thread, queue);
    if (queue && query == CL_QUEUE_PROPERTIES_ARRAY && queue->profiling == PROFILING_FORCED) {
        ask_twin(call, queue);
        return;
    }
    call_real(call);
    cl_command_queue_properties *properties = call_answer(call, CL_QUEUE_PROPERTIES);
    if (properties && queue_hides_profiling(queue))
        *properties &= ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE;
}

const struct duty query_queue_duty = {.perform = perform_query_queue};

// OpenCL 1.0's way to change a queue.
static void perform_set_property(struct call *call)
{
    struct queue *queue = queue_find(call_known(call, KNOWN_QUEUE, 0));
    cl_command_queue_properties changed = *call_word(call, 1);
    bool is_enabled = (cl_bool)*call_word(call, 2);
    cl_command_queue_properties *old = (cl_command_queue_properties *)*call_word(call, 3);
    call_real(call);
    if (!queue || call->status != CL_SUCCESS)
        return;
    if (old && queue_hides_profiling(queue))
        *old &= ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE;
    if (changed & CL_QUEUE_PROFILING_ENABLE) {
        queue->profiling = is_enabled ? PROFILING_BY_PROGRAM : PROFILING_OFF;
        queue->has_tried_switching = false;
    }
    changed &= ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE;
    queue->properties = is_enabled ? queue->properties | changed : queue->properties & ~changed;
}

const struct duty set_queue_property_duty = {.perform = perform_set_property};

// The standard wants an error for a queue without profiling, but Rusticl gives an answer.
static bool ask_twin_for_times(struct call *call, const struct queue *queue)
{
    if (queue->profiling != PROFILING_FORCED || !queue_is_on_platform(queue, "rusticl"))
        return false;
    cl_command_queue twin = make_twin(queue);
    cl_event marker = NULL;
    if (twin && queue->driver->clEnqueueMarkerWithWaitList(twin, 0, NULL, &marker) == CL_SUCCESS) {
        uint64_t event = *call_word(call, 0);
        *call_word(call, 0) = (uint64_t)marker;
        call_real(call);
        *call_word(call, 0) = event;
        queue->driver->clReleaseEvent(marker);
    }
    if (twin)
        queue->driver->clReleaseCommandQueue(twin);
    return marker;
}

static void perform_query_profiling(struct call *call)
{
    uint64_t handle = *call_word(call, 0);
    const struct object *event = object_find(handle, OBJECT_EVENT);
    const struct queue *queue = event ? event->queue : NULL;
    // A function that we have no row for may have made the event.
    if (!event && handle)
        queue = queue_find(properties_ask_number(call_driver(call)->clGetEventInfo, (void *)handle,
                                                 CL_EVENT_COMMAND_QUEUE, sizeof handle));
    if (!queue_hides_profiling(queue))
        call_real(call);
    else if (!ask_twin_for_times(call, queue))
        call_set_status(call, CL_PROFILING_INFO_NOT_AVAILABLE);
}

static void follow_query_profiling(struct call *call)
{
    if (call->status == CL_SUCCESS)
        harvest_after_event(call->thread, *call_word(call, 0));
}

const struct duty query_profiling_duty = {perform_query_profiling, follow_query_profiling};
