#include "agent/snapshots/tracking.h"

#include "agent/manners.h"
#include "agent/properties.h"
#include "agent/snapshots/builds.h"
#include "agent/snapshots/runs.h"
#include "base/clock.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define SLOT_OF(name) (int)(offsetof(cl_icd_dispatch, name) / sizeof(void *))
#define VIEW_DEPTH_LIMIT 4

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(struct allocation) allocations;
static atomic_int pending_event_count;
static atomic_bool has_unseen_writes;
static int64_t process_stamp;

void tracking_reset_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    process_stamp = 0;
    runs_reset_after_fork();
}

static void free_notes(struct notes *notes)
{
    for (size_t index = 0; notes && index < notes->argument_count; index++)
        free(notes->arguments[index].is.value);
    if (notes) {
        free(notes->arguments);
        free(notes->pointers);
        builds_free(notes->builds);
        runs_free(notes->program_runs);
    }
    free(notes);
}

struct notes *tracking_notes(struct object *object)
{
    if (!object)
        return NULL;
    pthread_mutex_lock(&lock);
    if (!(object->tracking & TRACKED_NOTES) || !object->notes ||
        object->notes->untracked_links != recorder_link.untracked_links) {
        free_notes(object->notes);
        if ((object->notes = calloc(1, sizeof *object->notes)))
            object->notes->untracked_links = recorder_link.untracked_links;
        object->tracking |= TRACKED_NOTES;
    }
    pthread_mutex_unlock(&lock);
    return object->notes;
}

struct object *tracked_object(enum object_kind kind, uint64_t number)
{
    const struct object_table *table = object_table;
    for (size_t index = 0; table && index <= table->mask; index++) {
        struct object *object = table->entries[index];
        if (object && object_number(object) == number && object_find(object->handle, kind))
            return tracking_is_released(object) ? NULL : object;
    }
    return NULL;
}

static void mark_unwritten(struct object *made)
{
    struct notes *notes = tracking_notes(made);
    if (!notes)
        return;
    notes->holes = (struct holes){{{0, UINT64_MAX}}};
    made->tracking |= TRACKED_UNWRITTEN;
}

static void add_allocation(const struct call *call)
{
    int flags_index = signature_index(&call->plan->signature, "flags");
    struct allocation allocation = {call->made, call->result, call_known(call, KNOWN_SIZE, 0),
                                    flags_index < 0 ? 0 : *call_word(call, (size_t)flags_index),
                                    (cl_context)call_known(call, KNOWN_CONTEXT, 0)};
    // The host writes to other kinds without telling anyone.
    if (flags_index >= 0 && !(allocation.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER))
        mark_unwritten(call->made);
    pthread_mutex_lock(&lock);
    size_t kept = 0;
    FOR_EACH (old, &allocations)
        if (old->object->references && old->object->kind == OBJECT_SVM &&
            old->address - allocation.address >= allocation.size_bytes &&
            allocation.address - old->address >= old->size_bytes)
            allocations.items[kept++] = *old;
    struct allocation *items = reallocarray(allocations.items, kept + 1, sizeof *items);
    allocations.count = kept;
    if (items) {
        allocations.items = items;
        items[allocations.count++] = allocation;
    }
    pthread_mutex_unlock(&lock);
}

struct allocation tracking_find_allocation(uint64_t pointer)
{
    struct allocation found = {0};
    pthread_mutex_lock(&lock);
    FOR_EACH (allocation, &allocations) {
        uint64_t offset = pointer - allocation->address;
        if (object_find(allocation->address, OBJECT_SVM) && allocation->object->references &&
            (offset < allocation->size_bytes ||
             (offset == allocation->size_bytes && !found.object)))
            found = *allocation;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

cl_mem tracking_root(const cl_icd_dispatch *driver, cl_mem memory, uint64_t *offset_bytes)
{
    void *get_info = driver->clGetMemObjectInfo;
    *offset_bytes = 0;
    for (int depth = 0; depth < VIEW_DEPTH_LIMIT; depth++) {
        cl_mem parent = (cl_mem)properties_ask_number(get_info, memory, CL_MEM_ASSOCIATED_MEMOBJECT,
                                                      sizeof parent);
        if (!parent)
            break;
        if (properties_ask_number(get_info, memory, CL_MEM_TYPE, sizeof(cl_uint)) ==
            CL_MEM_OBJECT_BUFFER)
            *offset_bytes += properties_ask_number(get_info, memory, CL_MEM_OFFSET, sizeof(size_t));
        memory = parent;
    }
    return memory;
}

bool tracking_has_pending_event(void)
{
    return pending_event_count > 0;
}

// Behind a user event, a write that is enqueued later may still come first.
bool tracking_knows_history(void)
{
    return !has_unseen_writes && !recorder_link.untracked_links && !tracking_has_pending_event();
}

uint64_t tracking_identity(const struct object *object, uint64_t start, uint64_t end)
{
    pthread_mutex_lock(&lock);
    process_stamp = process_stamp ?: clock_now_ns();
    const uint64_t facts[] = {(uint64_t)getpid(),
                              (uint64_t)process_stamp,
                              object->kind,
                              object_number(object),
                              start,
                              end};
    pthread_mutex_unlock(&lock);
    return XXH3_64bits(facts, sizeof facts) | 1;
}

static struct notes *notes_of_unwritten(struct object *root)
{
    return root && root->tracking & TRACKED_UNWRITTEN ? tracking_notes(root) : NULL;
}

void tracking_describe_writes(struct object *root, uint64_t start, struct snapshot_memory *memory)
{
    const struct notes *notes = tracking_knows_history() ? notes_of_unwritten(root) : NULL;
    if (!notes)
        return;
    uint64_t end = start + memory->size_bytes;
    pthread_mutex_lock(&lock);
    struct holes holes = holes_common(&notes->holes, &(struct holes){{{start, end}}});
    pthread_mutex_unlock(&lock);
    FOR_EACH_HOLE (hole, &holes)
        if (hole->end)
            holes_add(&memory->holes, (struct hole){hole->start - start, hole->end - start});
    memory->earlier_dispatches = root->dispatch_count;
    memory->identity = tracking_identity(root, start, end);
}

static void mark_written(struct object *root)
{
    if (root && root->tracking & TRACKED_UNWRITTEN)
        root->tracking &= ~TRACKED_UNWRITTEN;
}

static void mark_handle_written(const struct call *call, uint64_t handle, enum object_kind kind)
{
    if (kind == OBJECT_SVM)
        mark_written(tracking_find_allocation(handle).object);
    else if (kind == OBJECT_MEMORY && handle)
        mark_written(object_find(
            (uint64_t)tracking_root(call_driver(call), (cl_mem)handle, &(uint64_t){0}), kind));
}

static void count_dispatch(const struct noted_argument *arguments, size_t index)
{
    struct object *root = arguments[index].written;
    if (!root || !(root->tracking & TRACKED_UNWRITTEN))
        return;
    while (index--)
        if (arguments[index].written == root)
            return;
    root->dispatch_count++;
}

static void follow_dispatch(const struct call *call)
{
    struct notes *notes =
        tracking_notes(object_find(call_known(call, KNOWN_KERNEL, 0), OBJECT_KERNEL));
    if (notes)
        runs_follow_dispatch(call, notes);
    for (size_t index = 0; notes && index < notes->argument_count; index++)
        count_dispatch(notes->arguments, index);
    for (size_t index = 0; notes && index < notes->pointer_count; index++)
        mark_handle_written(call, notes->pointers[index], OBJECT_SVM);
}

// False unless the command writes one range of this buffer.
static bool mark_range_written(const struct call *call, uint64_t handle)
{
    const struct signature *signature = &call->plan->signature;
    int offset_index =
        GREATER(signature_index(signature, "offset"), signature_index(signature, "dst_offset"));
    int size_index = signature_index(signature, "size");
    if (offset_index < 0 || size_index < 0)
        return false;
    uint64_t start;
    struct object *root = object_find(
        (uint64_t)tracking_root(call_driver(call), (cl_mem)handle, &start), OBJECT_MEMORY);
    struct notes *notes = notes_of_unwritten(root);
    if (!notes)
        return true;
    start += *call_word(call, (size_t)offset_index);
    pthread_mutex_lock(&lock);
    holes_fill(&notes->holes, start, start + *call_word(call, (size_t)size_index));
    if (root->size_bytes)
        holes_fill(&notes->holes, root->size_bytes, UINT64_MAX);
    if (!holes_bytes(&notes->holes))
        mark_written(root);
    pthread_mutex_unlock(&lock);
    return true;
}

// Of the commands that write: all their memory, but for a copy's source.
static void mark_operands_written(const struct call *call)
{
    for (size_t index = 0; index < call->plan->signature.count; index++) {
        const struct parameter *parameter = &call->plan->signature.parameters[index];
        uint64_t word = *call_word(call, index);
        if (parameter->type == TYPE_OBJECT && strncmp(parameter->name, "src_", 4) != 0 &&
            !(parameter->object_kind == OBJECT_MEMORY && word && mark_range_written(call, word)))
            mark_handle_written(call, word, parameter->object_kind);
        cl_uint count = parameter->type == TYPE_OBJECTS && word
                            ? (cl_uint)*call_word(call, parameter->count_index)
                            : 0;
        for (cl_uint member = 0; member < count; member++)
            mark_handle_written(call, ((const uint64_t *)word)[member], parameter->object_kind);
    }
}

static void follow_command(const struct call *call)
{
    enum command_kind kind = call->binding->row->command;
    const uint64_t *pointers = (const uint64_t *)*call_word(call, 2);
    if (kind == KIND_KERNEL)
        follow_dispatch(call);
    if (kind == KIND_COMMAND_BUFFER)
        has_unseen_writes = true;
    if (kind == KIND_WRITE || kind == KIND_COPY || kind == KIND_FILL || kind == KIND_ACQUIRE ||
        kind == KIND_NATIVE_KERNEL ||
        (kind == KIND_MAP && call_known(call, KNOWN_BLOCKING, 1) != CL_MAP_READ))
        mark_operands_written(call);
    for (cl_uint index = 0; kind == KIND_FREE && pointers && index < (cl_uint)*call_word(call, 1);
         index++) {
        struct object *freed = object_find(pointers[index], OBJECT_SVM);
        if (freed)
            freed->references = 0;
    }
}

static bool starts_unwritten(const struct call *call)
{
    int host_index = signature_index(&call->plan->signature, "host_ptr");
    int properties_index = signature_index(&call->plan->signature, "properties");
    // Properties can import another API's memory.
    const uint64_t *properties =
        properties_index < 0 ? NULL : (const uint64_t *)*call_word(call, (size_t)properties_index);
    return host_index >= 0 && !*call_word(call, (size_t)host_index) && !(properties && *properties);
}

static void copy_arguments(struct notes *to, const struct notes *from)
{
    if (!to || !from)
        return;
    to->arguments = calloc(from->argument_count + 1, sizeof *to->arguments);
    to->argument_count = to->arguments ? from->argument_count : 0;
    for (size_t index = 0; index < to->argument_count; index++) {
        struct tracked_argument *argument = &to->arguments[index].is;
        to->arguments[index] = from->arguments[index];
        void *value = argument->value ? malloc(argument->size_bytes) : NULL;
        argument->is_set &= !argument->value || value;
        argument->value = value ? memcpy(value, argument->value, argument->size_bytes) : NULL;
    }
    to->pointers = calloc(from->pointer_count + 1, sizeof *to->pointers);
    for (; to->pointers && to->pointer_count < from->pointer_count; to->pointer_count++)
        to->pointers[to->pointer_count] = from->pointers[to->pointer_count];
}

static void follow_birth(const struct call *call)
{
    struct object *made = call->made;
    made->tracking |= TRACKED_BIRTH;
    made->dispatch_count = 0;
    if (made->kind == OBJECT_SVM)
        add_allocation(call);
    if (made->kind == OBJECT_MEMORY && starts_unwritten(call))
        mark_unwritten(made);
    if (call->binding->row->slot == SLOT_OF(clCreateUserEvent)) {
        made->tracking |= TRACKED_PENDING;
        pending_event_count++;
    }
    if (call->binding->row->slot == SLOT_OF(clCloneKernel))
        copy_arguments(tracking_notes(made),
                       tracking_notes(object_find(*call_word(call, 0), OBJECT_KERNEL)));
}

static void follow_execution_info(const struct call *call, struct notes *notes)
{
    cl_uint query = (cl_uint)*call_word(call, 1);
    size_t size_bytes = *call_word(call, 2);
    if (!notes ||
        (query != CL_KERNEL_EXEC_INFO_SVM_PTRS && query != CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL))
        return;
    free(notes->pointers);
    notes->pointers = *call_word(call, 3) ? malloc(size_bytes + 1) : NULL;
    notes->pointer_count = notes->pointers ? size_bytes / sizeof *notes->pointers : 0;
    if (notes->pointers)
        memcpy(notes->pointers, (const void *)*call_word(call, 3), size_bytes);
}

void tracking_follow(const struct call *call)
{
    const struct api_call *row = call->binding->row;
    if (call->made)
        follow_birth(call);
    if (call->status != CL_SUCCESS)
        return;
    if (row->duty == DUTY_ENQUEUE) {
        follow_command(call);
    } else if (row->slot == SLOT_OF(clSetUserEventStatus)) {
        struct object *event = object_find(*call_word(call, 0), OBJECT_EVENT);
        if (event && atomic_fetch_and(&event->tracking, ~TRACKED_PENDING) & TRACKED_PENDING)
            pending_event_count--;
    } else if (row->slot == SLOT_OF(clSetKernelExecInfo)) {
        follow_execution_info(call,
                              tracking_notes(object_find(*call_word(call, 0), OBJECT_KERNEL)));
    } else if (strncmp(row->name, "clSetKernelArg", strlen("clSetKernelArg")) == 0) {
        tracking_follow_argument(call, object_find(*call_word(call, 0), OBJECT_KERNEL));
    }
}
