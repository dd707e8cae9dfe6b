// The ways in which a program learns that commands have finished.
#include "agent/duties.h"
#include "agent/harvest.h"
#include "agent/manners.h"
#include "base/clock.h"

static bool has_waited(cl_int status)
{
    return status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

static void follow_finish(struct call *call)
{
    struct queue *queue = queue_find(call_known(call, KNOWN_QUEUE, 0));
    if (queue)
        harvest_after_wait(call->thread, queue);
}

const struct duty finish_duty = {.follow_up = follow_finish};

static void follow_wait(struct call *call)
{
    const uint64_t *events = (const uint64_t *)call_known(call, KNOWN_EVENTS, 0);
    cl_uint count = has_waited(call->status) ? (cl_uint)call_known(call, KNOWN_EVENTS, -1) : 0;
    for (cl_uint index = 0; index < count; index++)
        harvest_after_event(call->thread, events[index]);
}

const struct duty wait_duty = {.follow_up = follow_wait};

// A stand-in waits while its command runs, and a program may be watching for that to start.
static void report_shadowed_progress(const struct object *event, cl_int *status)
{
    cl_int progress = *status;
    pthread_mutex_lock(&event->queue->order_lock);
    if (event->shadowed_event)
        event->queue->driver->clGetEventInfo(event->shadowed_event,
                                             CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress,
                                             &progress, NULL);
    pthread_mutex_unlock(&event->queue->order_lock);
    *status = LESSER(*status, GREATER(progress, CL_RUNNING));
}

static void perform_query_event(struct call *call)
{
    const struct object *event = object_find(*call_word(call, 0), OBJECT_EVENT);
    bool was_held;
    // Asked again if another thread let go of our reference meanwhile.
    do {
        was_held = event && event->is_held;
        call_real(call);
    } while (was_held && !event->is_held && call_answer(call, CL_EVENT_REFERENCE_COUNT));
    cl_uint *references = call_answer(call, CL_EVENT_REFERENCE_COUNT);
    if (references && was_held)
        --*references;
    cl_command_type *type = call_answer(call, CL_EVENT_COMMAND_TYPE);
    if (type && event && event->stands_for)
        *type = event->stands_for;
    cl_int *status = call_answer(call, CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status && *status > CL_RUNNING && event && event->stands_for)
        report_shadowed_progress(event, status);
}

static void follow_query_event(struct call *call)
{
    const cl_int *status = call_answer(call, CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status && *status <= CL_COMPLETE)
        harvest_after_event(call->thread, *call_word(call, 0));
}

const struct duty query_event_duty = {perform_query_event, follow_query_event};

static void on_event(cl_event event, cl_int status, void *user_data)
{
    struct callback callback = call_take_callback(user_data);
    struct thread *thread = thread_current();
    if (thread && callback.event_status == CL_COMPLETE && link_is_live()) {
        AS_AGENT(thread);
        harvest_in_callback(thread, (uint64_t)event);
    }
    AS_PROGRAM(thread);
    if (thread && !thread->callback_depth++)
        thread->callback_start_ns = clock_now_ns();
    ((void (*)(cl_event, cl_int, void *))callback.function)(event, status, callback.user_data);
    if (thread && !--thread->callback_depth)
        thread->callback_start_ns = 0;
}

static void perform_set_event_callback(struct call *call)
{
    call_real_with_callback(call, on_event);
}

const struct duty set_event_callback_duty = {.perform = perform_set_event_callback};
