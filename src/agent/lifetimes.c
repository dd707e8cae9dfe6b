#include "agent/lifetimes.h"

#include "agent/describe.h"
#include "agent/duties.h"
#include "agent/harvest.h"
#include "agent/service.h"
#include "agent/shadow.h"

void lifetimes_begin(struct call *call)
{
    const struct parameter *result = &call->plan->signature.result;
    if (result->type == TYPE_NEW_OBJECT && call->result) {
        call->made = object_add(call->result, result->object_kind, 1);
        if (call->made && result->object_kind == OBJECT_MEMORY)
            describe_measure_memory(call_driver(call), call->made);
    }
    const cl_event *event = (const cl_event *)call_known(call, KNOWN_NEW_EVENT, 0);
    if (event && call->status == CL_SUCCESS && *event)
        call->new_event = object_add((uint64_t)*event, OBJECT_EVENT, 1);
}

static void describe_list(struct call *call, size_t index)
{
    const struct parameter *parameter = &call->plan->signature.parameters[index];
    const uint64_t *handles = (const uint64_t *)*call_word(call, index);
    cl_uint count = LESSER((cl_uint)*call_word(call, parameter->count_index), call->listed_count);
    bool lists_existing = strncmp(call->binding->name, "clGet", strlen("clGet")) == 0;
    for (cl_uint member = 0; handles && member < count; member++) {
        struct object *object =
            lists_existing ? NULL : object_add(handles[member], parameter->object_kind, 1);
        if (object)
            describe_new(call, object);
        else
            describe_adopt(call, handles[member], parameter->object_kind);
    }
}

static void note_missing_driver(const struct call *call)
{
    if (call->binding->row->slot == 0 && (call->status == CL_PLATFORM_NOT_FOUND_KHR ||
                                          (call->status == CL_SUCCESS && !call->listed_count)))
        thread_write_gap(call->thread, "the program found no OpenCL driver", NO_DRIVER_REMEDY);
}

void lifetimes_describe(struct call *call)
{
    int list_index = call->plan->known[KNOWN_NEW_OBJECTS];
    if (call->new_event && call->is_recorded)
        describe_new(call, call->new_event);
    if (call->made)
        describe_new(call, call->made);
    if (list_index != NOT_A_PARAMETER && call->status == CL_SUCCESS)
        describe_list(call, (size_t)list_index);
    if (list_index != NOT_A_PARAMETER)
        note_missing_driver(call);
    if (call->made || list_index != NOT_A_PARAMETER)
        thread_write_overhead(call->thread, call->end_ticks);
}

static void write_release(const struct call *call, enum object_kind kind, uint64_t number)
{
    struct release_record release = {number, call->start_ticks};
    thread_write(call->thread, &(struct record){RECORD_RELEASE, call_record_flags(call), kind,
                                                RECORD_WORDS(release)});
}

void lifetimes_end(const struct call *call, const struct object *object)
{
    if (object && object->link_number == recorder_link.number)
        write_release(call, object->kind, object_number(object));
}

static struct object *subject_of(const struct call *call)
{
    const struct input *input = &call->plan->inputs[call->plan->input_count - 1];
    return object_find(call->frame[input->slot], input->object_kind);
}

// Leaves a count of 0 alone, and gives the count from before.
static int change_references(struct object *object, int change)
{
    int count = object ? object->references : 0;
    while (count && !atomic_compare_exchange_weak(&object->references, &count, count + change))
        continue;
    return count;
}

static void follow_retain(struct call *call)
{
    struct object *object = call->status == CL_SUCCESS ? subject_of(call) : NULL;
    change_references(object, 1);
    if (object && object->kind == OBJECT_QUEUE && object->queue)
        object->queue->retains++;
}

const struct duty retain_duty = {.follow_up = follow_retain};

// Counted before the real call: after it, another thread may have a new object at this address.
static void perform_release(struct call *call)
{
    struct object *object = subject_of(call);
    int count = change_references(object, -1);
    bool is_last = count == 1 && object->link_number == recorder_link.number;
    call->released =
        (struct released){object ? object->kind : OBJECT_NONE, is_last ? object_number(object) : 0,
                          object ? object->size_bytes : 0, count <= 1};
    // Our events must not keep a context alive, nor outlive it.
    if (call->released.kind == OBJECT_CONTEXT && count <= 1)
        harvest_all(call->thread);
    struct queue *queue = call->released.kind == OBJECT_QUEUE ? object->queue : NULL;
    if (queue)
        harvest_queue(call->thread, queue);
    // How many references it had before an attach is unknown, so any of those may be the last.
    if (queue && --queue->retains < 0) {
        queue->retains = 0;
        shadow_drop(queue);
    }
    call_real(call);
    if (count && call->status != CL_SUCCESS && call->status != NO_STATUS) {
        object->references++;
        call->released.number = 0;
    }
}

// Only through one of these can a program wait for an object to go.
static atomic_bool has_destructor_callbacks;

// It may run inside a hook, or on our own thread, and the calls that it makes are the program's.
static void on_destroyed(void *handle, void *user_data)
{
    struct callback callback = call_take_callback(user_data);
    AS_PROGRAM(current_thread);
    ((void (*)(void *, void *))callback.function)(handle, callback.user_data);
}

static void perform_set_destructor(struct call *call)
{
    has_destructor_callbacks = true;
    call_real_with_callback(call, on_destroyed);
}

const struct duty set_destructor_duty = {.perform = perform_set_destructor};

static void follow_release(struct call *call)
{
    if (call->released.number)
        write_release(call, call->released.kind, call->released.number);
    // Some drivers finish a queue's commands when it is released.
    if (call->released.kind == OBJECT_QUEUE)
        harvest_all(call->thread);
    if (call->released.may_be_last && call->released.size_bytes)
        harvest_after_memory_release(call->thread, call->released.size_bytes);
    if (call->released.may_be_last && call->released.kind != OBJECT_EVENT &&
        has_destructor_callbacks)
        service_hurry();
}

const struct duty release_duty = {perform_release, follow_release};

// An event that we hold counts among the references of what its command used.
static void perform_query(struct call *call)
{
    cl_uint query = (cl_uint)call_known(call, KNOWN_QUERY, 0);
    if (query == CL_CONTEXT_REFERENCE_COUNT || query == CL_MEM_REFERENCE_COUNT ||
        query == CL_KERNEL_REFERENCE_COUNT || query == CL_PROGRAM_REFERENCE_COUNT)
        harvest_all(call->thread);
    call_real(call);
}

const struct duty query_duty = {.perform = perform_query};
