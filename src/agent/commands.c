// Records each command that the driver accepts, and arranges for its times.
#include "agent/describe.h"
#include "agent/duties.h"
#include "agent/harvest.h"
#include "agent/lifetimes.h"
#include "agent/shadow.h"
#include "agent/snapshots/dispatch.h"
#include "agent/snapshots/job.h"
#include "agent/transfers.h"

#define WAIT_LIMIT (RECORD_BYTES_LIMIT / sizeof(uint64_t) - 32)
#define DIMENSION_LIMIT 3

static atomic_ullong last_serial;

static struct queue *queue_of(const struct call *call)
{
    if (call->binding->row->command != KIND_COMMAND_BUFFER)
        return queue_find(call_known(call, KNOWN_QUEUE, 0));
    uint64_t queues = *call_word(call, 1);
    if (queues && thread_can_read(call->thread, queues, sizeof queues))
        return queue_find(*(const uint64_t *)queues);
    const struct object *buffer = object_find(*call_word(call, 2), OBJECT_COMMAND_BUFFER);
    return buffer ? buffer->queue : NULL;
}

static bool wants_times(const struct call *call)
{
    return call->is_recorded && call->enqueue.queue && !link_has_option(LINK_SKIPS_DEVICE_TIMES) &&
           call->plan->known[KNOWN_NEW_EVENT] != NOT_A_PARAMETER;
}

static void enqueue_with_times(struct call *call)
{
    struct queue *queue = call->enqueue.queue = queue_of(call);
    if (UNLIKELY(recorder_link.is_attached) && queue && queue->profiling == PROFILING_OFF &&
        shadow_enqueue(call, queue, wants_times(call)))
        return;
    if (!wants_times(call)) {
        call_real(call);
        return;
    }
    uint64_t *event = call_word(call, (size_t)call->plan->known[KNOWN_NEW_EVENT]);
    // Without a wait list it is clEnqueueMarker, which must fail without an event.
    bool adds_event = !*event && queue->profiling != PROFILING_OFF &&
                      call->plan->known[KNOWN_EVENTS] != NOT_A_PARAMETER;
    if (adds_event)
        *event = (uint64_t)&call->enqueue.own_event;
    call_real(call);
    if (adds_event)
        *event = 0;
}

static void perform_enqueue(struct call *call)
{
    if (UNLIKELY(link_has_option(LINK_TAKES_SNAPSHOTS)) &&
        call->binding->row->command == KIND_KERNEL)
        snapshots_around_dispatch(call, enqueue_with_times);
    else if (UNLIKELY(call->enqueue.postponed))
        job_enqueue_behind_gate(call->enqueue.postponed, call, enqueue_with_times);
    else
        enqueue_with_times(call);
}

// Gives the number of dimensions.
static uint32_t write_shape(const struct call *call, uint64_t *out)
{
    if (call->binding->row->command != KIND_KERNEL)
        return 0;
    bool is_task = call->plan->signature.parameters[2].type == TYPE_UINT &&
                   call->plan->known[KNOWN_EVENTS] == 3;
    uint32_t dimensions =
        is_task ? 1 : LESSER((cl_uint)*call_word(call, 2), (cl_uint)DIMENSION_LIMIT);
    static const size_t global_local_offset[] = {4, 5, 3};
    for (size_t part = 0; part < LENGTH(global_local_offset); part++) {
        const size_t *sizes =
            is_task ? NULL : (const size_t *)*call_word(call, global_local_offset[part]);
        for (uint32_t dimension = 0; dimension < dimensions; dimension++)
            *out++ = sizes ? sizes[dimension] : is_task && part < 2;
    }
    return dimensions;
}

// With `out` NULL, only notes which queues are waited for.
static uint64_t *write_waits(const struct call *call, uint64_t *out)
{
    const uint64_t *events = (const uint64_t *)call_known(call, KNOWN_EVENTS, 0);
    size_t count = events ? (cl_uint)call_known(call, KNOWN_EVENTS, -1) : 0;
    for (size_t index = 0; index < count; index++) {
        const struct object *event = object_find(events[index], OBJECT_EVENT);
        harvest_note_wait(call->enqueue.queue, event ? event->queue : NULL);
        if (out && index < WAIT_LIMIT)
            *out++ = object_number(event);
    }
    return out;
}

// Gives its serial, or 0 where it was dropped.
static uint64_t write_command(struct call *call)
{
    struct thread *thread = call->thread;
    const struct queue *queue = call->enqueue.queue;
    uint64_t queue_handle = queue ? (uint64_t)queue->handle : call_known(call, KNOWN_QUEUE, 0);
    struct command_record command = {
        .serial = atomic_fetch_add_explicit(&last_serial, 1, memory_order_relaxed) + 1,
        .kind = call->binding->row->command,
        .queue = object_number(describe_adopt(call, queue_handle, OBJECT_QUEUE)),
        .kernel =
            object_number(describe_adopt(call, call_known(call, KNOWN_KERNEL, 0), OBJECT_KERNEL)),
        .bytes = INT64_MIN,
        .is_blocking = (cl_bool)call_known(call, KNOWN_BLOCKING, 0) != 0,
        .event = object_number(call->new_event),
        .content_hash = INT64_MIN,
    };
    if (command.kind != KIND_KERNEL)
        transfers_measure(call, &command);
    if (!link_is_live() || !thread_can_write(thread)) {
        control.dropped_details++;
        return 0;
    }
    uint64_t *words = memcpy(ring_words(&thread->ring), &command, sizeof command);
    words += sizeof command / sizeof *words;
    uint32_t dimensions = write_shape(call, words);
    words = write_waits(call, words + (size_t)3 * dimensions);
    ring_commit(&thread->ring, RECORD_COMMAND, FLAG_OF_LAST_CALL, dimensions, words);
    if (call_known(call, KNOWN_EVENTS, 0) &&
        (cl_uint)call_known(call, KNOWN_EVENTS, -1) > WAIT_LIMIT)
        thread_write_gap(thread, "a wait list was cut to its first 2,016 events",
                         "wait for fewer events in one command");
    return command.serial;
}

static void await_times(struct call *call, uint64_t serial)
{
    struct queue *queue = call->enqueue.queue;
    struct pending pending = {call->enqueue.own_event,
                              serial,
                              NULL,
                              recorder_link.number,
                              call->enqueue.is_shadowed ? TIMING_SHADOWED : TIMING_PROFILED,
                              {call->enqueue.fences[0], call->enqueue.fences[1]}};
    if (!pending.event && call->new_event && queue->profiling != PROFILING_OFF) {
        pending.event = (cl_event)call->new_event->handle;
        pending.shared = call->new_event;
        if (queue->driver->clRetainEvent(pending.event) != CL_SUCCESS)
            return;
        atomic_store_explicit(&pending.shared->untimed_serial, serial, memory_order_relaxed);
        atomic_store_explicit(&pending.shared->is_held, true, memory_order_relaxed);
    }
    if (pending.event)
        harvest_add(call->thread, queue, pending);
}

static void end_freed_allocations(const struct call *call)
{
    const uint64_t *pointers = (const uint64_t *)*call_word(call, 2);
    for (cl_uint index = 0; pointers && index < (cl_uint)*call_word(call, 1); index++)
        lifetimes_end(call, object_find(pointers[index], OBJECT_SVM));
}

static void follow_enqueue(struct call *call)
{
    struct queue *queue = call->enqueue.queue;
    if (call->status != CL_SUCCESS)
        return;
    if (call->new_event) {
        call->new_event->queue = queue;
        call->new_event->stands_for = call->enqueue.stands_for;
        call->new_event->shadowed_event =
            call->enqueue.is_shadowed ? call->enqueue.own_event : NULL;
    }
    if (call->binding->row->command == KIND_MAP)
        transfers_note_mapping(call);
    if (call->binding->row->command == KIND_FREE)
        end_freed_allocations(call);
    uint64_t serial = call->is_recorded ? write_command(call) : 0;
    if (!serial)
        write_waits(call, NULL);
    if (UNLIKELY(call->enqueue.snapshot))
        snapshots_follow_dispatch(call, serial);
    if (call->enqueue.own_event || (serial && wants_times(call)))
        await_times(call, serial);
    if (queue && (cl_bool)call_known(call, KNOWN_BLOCKING, 0))
        harvest_after_wait(call->thread, queue);
}

const struct duty enqueue_duty = {perform_enqueue, follow_enqueue};
