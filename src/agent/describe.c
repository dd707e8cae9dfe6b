#include "agent/describe.h"

#include "agent/manners.h"
#include "agent/programs.h"
#include "agent/properties.h"
#include "agent/queues.h"

atomic_bool describe_must_adopt;

struct description {
    const struct call *call;
    const cl_icd_dispatch *driver;
    struct object *object;
    void *handle;
    bool is_new;
    struct object_record record;
    const char *name;
    char *owned_name;
};

// The number of the object that a query answers with.
static uint64_t related_number(const struct description *about, void *get_info, cl_uint query,
                               enum object_kind kind)
{
    uint64_t handle = properties_ask_number(get_info, about->handle, query, sizeof handle);
    return object_number(describe_adopt(about->call, handle, kind));
}

static void describe_platform(struct description *about)
{
    about->owned_name =
        properties_ask_text(about->driver->clGetPlatformInfo, about->handle, CL_PLATFORM_NAME);
}

static void describe_device(struct description *about)
{
    void *get_info = about->driver->clGetDeviceInfo;
    about->record.parent = related_number(about, get_info, CL_DEVICE_PLATFORM, OBJECT_PLATFORM);
    about->record.related = related_number(about, get_info, CL_DEVICE_PARENT_DEVICE, OBJECT_DEVICE);
    about->record.flags =
        properties_ask_number(get_info, about->handle, CL_DEVICE_TYPE, sizeof(cl_device_type));
    about->owned_name = properties_ask_text(get_info, about->handle, CL_DEVICE_NAME);
}

static void describe_context(struct description *about)
{
    uint64_t devices[DEVICE_LIMIT] = {0};
    about->driver->clGetContextInfo(about->handle, CL_CONTEXT_DEVICES, sizeof devices, devices,
                                    NULL);
    for (size_t index = 0; index < DEVICE_LIMIT && devices[index]; index++)
        describe_adopt(about->call, devices[index], OBJECT_DEVICE);
    about->record.parent = object_number(object_find(devices[0], OBJECT_DEVICE));
}

static void describe_queue(struct description *about)
{
    void *get_info = about->driver->clGetCommandQueueInfo;
    about->record.parent = related_number(about, get_info, CL_QUEUE_CONTEXT, OBJECT_CONTEXT);
    about->record.related = related_number(about, get_info, CL_QUEUE_DEVICE, OBJECT_DEVICE);
    if (!about->object->queue)
        about->object->queue = queue_register(about->call->binding->route, about->handle,
                                              about->is_new && about->call->is_profiling_forced);
    if (about->object->queue)
        about->record.flags = queue_program_properties(about->object->queue);
}

void describe_measure_memory(const cl_icd_dispatch *driver, struct object *object)
{
    void *handle = (void *)object->handle;
    uint64_t type =
        properties_ask_number(driver->clGetMemObjectInfo, handle, CL_MEM_TYPE, sizeof(cl_uint));
    object->size_bytes =
        properties_ask_number(driver->clGetMemObjectInfo, handle, CL_MEM_SIZE, sizeof(size_t));
    if (type == CL_MEM_OBJECT_PIPE) {
        object->word |= WORD_PIPE;
    } else if (type && type != CL_MEM_OBJECT_BUFFER) {
        object->word |= WORD_IMAGE;
        object->element_bytes = (uint32_t)properties_ask_number(
            driver->clGetImageInfo, handle, CL_IMAGE_ELEMENT_SIZE, sizeof(size_t));
    }
}

static void describe_memory(struct description *about)
{
    void *get_info = about->driver->clGetMemObjectInfo;
    struct object *object = about->object;
    if (!about->is_new)
        describe_measure_memory(about->driver, object);
    about->record.parent = related_number(about, get_info, CL_MEM_CONTEXT, OBJECT_CONTEXT);
    about->record.related =
        related_number(about, get_info, CL_MEM_ASSOCIATED_MEMOBJECT, OBJECT_MEMORY);
    about->record.size_bytes = object->size_bytes ? (int64_t)object->size_bytes : INT64_MIN;
    about->record.flags =
        properties_ask_number(get_info, about->handle, CL_MEM_FLAGS, sizeof(cl_mem_flags));
    about->name = object->word & WORD_IMAGE  ? "Image"
                  : object->word & WORD_PIPE ? "Pipe"
                                             : "Buffer";
}

// There is no query for these, so only the call that made one can tell.
static void describe_svm(struct description *about)
{
    const struct call *call = about->call;
    int flags_index = signature_index(&call->plan->signature, "flags");
    if (about->is_new)
        about->object->size_bytes = call_known(call, KNOWN_SIZE, 0);
    about->record.size_bytes = (int64_t)about->object->size_bytes;
    if (!about->is_new)
        return;
    about->record.parent =
        object_number(describe_adopt(call, call_known(call, KNOWN_CONTEXT, 0), OBJECT_CONTEXT));
    about->record.flags = flags_index < 0 ? 0 : *call_word(call, (size_t)flags_index);
}

static void describe_program(struct description *about)
{
    about->record.parent =
        related_number(about, about->driver->clGetProgramInfo, CL_PROGRAM_CONTEXT, OBJECT_CONTEXT);
    const struct api_call *row = about->call->binding->row;
    if (about->is_new)
        about->name = row->duty == DUTY_BUILD ? "linked" : row->label;
}

static void describe_kernel(struct description *about)
{
    void *get_info = about->driver->clGetKernelInfo;
    about->record.parent = related_number(about, get_info, CL_KERNEL_PROGRAM, OBJECT_PROGRAM);
    about->owned_name = properties_ask_text(get_info, about->handle, CL_KERNEL_FUNCTION_NAME);
}

static void describe_command_buffer(struct description *about)
{
    const uint64_t *queues = about->is_new ? (const uint64_t *)*call_word(about->call, 1) : NULL;
    const struct object *queue = queues ? describe_adopt(about->call, *queues, OBJECT_QUEUE) : NULL;
    if (queue)
        about->object->queue = queue->queue;
}

static void describe(const struct call *call, struct object *object, bool is_new)
{
    static void (*const by_kind[OBJECT_KIND_COUNT])(struct description *) = {
        [OBJECT_PLATFORM] = describe_platform,
        [OBJECT_DEVICE] = describe_device,
        [OBJECT_CONTEXT] = describe_context,
        [OBJECT_QUEUE] = describe_queue,
        [OBJECT_MEMORY] = describe_memory,
        [OBJECT_SVM] = describe_svm,
        [OBJECT_PROGRAM] = describe_program,
        [OBJECT_KERNEL] = describe_kernel,
        [OBJECT_COMMAND_BUFFER] = describe_command_buffer,
    };
    // A queue is always looked at: its profiling flag stays hidden after recording has ended.
    if (!link_is_live() && object->kind != OBJECT_QUEUE)
        return;
    atomic_store_explicit(&object->link_number, recorder_link.number, memory_order_relaxed);
    struct description about = {
        call,
        call_driver(call),
        object,
        (void *)object->handle,
        is_new,
        {object_number(object), is_new ? call->end_ticks : link_ticks(), .size_bytes = INT64_MIN}};
    if (by_kind[object->kind])
        by_kind[object->kind](&about);
    const char *name = about.owned_name ? about.owned_name : about.name;
    thread_write(call->thread, &(struct record){RECORD_OBJECT,
                                                is_new ? call_record_flags(call) : 0,
                                                object->kind,
                                                RECORD_WORDS(about.record),
                                                {name ? text_of(name) : (struct text){0}}});
    free(about.owned_name);
    properties_write_all(call->thread, about.driver, object);
    if (object->kind == OBJECT_PROGRAM && !is_new)
        programs_describe_earlier(call, object);
}

void describe_new(const struct call *call, struct object *object)
{
    describe(call, object, true);
}

// Threads that meet one old object at once must agree on its number, and none may use it before it
// is described. Descriptions call only the driver's queries, which wait for no other thread of
// ours.
static pthread_mutex_t adoption_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static atomic_uint adoptions_under_way;

void describe_reset_after_fork(void)
{
    adoption_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    adoptions_under_way = 0;
    describe_must_adopt = object_table;
}

static bool is_described(const struct object *object)
{
    return object && object->link_number == recorder_link.number;
}

struct object *describe_adopt(const struct call *call, uint64_t handle, enum object_kind kind)
{
    struct object *object = object_find(handle, kind);
    if (!handle || (is_described(object) && !adoptions_under_way) || !link_is_live())
        return object;
    MIND_MANNERS;
    pthread_mutex_lock(&adoption_lock);
    adoptions_under_way++;
    if (!(object = object_find(handle, kind)))
        object = object_add(handle, kind, 0);
    if (object && !is_described(object))
        describe(call, object, false);
    adoptions_under_way--;
    pthread_mutex_unlock(&adoption_lock);
    return object;
}

// A driver's handle starts with a pointer to its dispatch table, which a loader follows unchecked;
// so where that can be read, asking the driver is no more dangerous than the call itself.
static bool is_handle_of(const struct call *call, uint64_t handle, enum object_kind kind)
{
    return kind != OBJECT_SVM && thread_can_read(call->thread, handle, 2 * sizeof handle) &&
           properties_is_valid(call_driver(call), (void *)handle, kind);
}

static void adopt_argument(const struct call *call, uint64_t handle, enum object_kind kind)
{
    const struct object *known = object_find(handle, kind);
    if (handle && !(is_described(known) && !adoptions_under_way) &&
        is_handle_of(call, handle, kind))
        describe_adopt(call, handle, kind);
}

void describe_adopt_arguments(const struct call *call)
{
    if (!link_is_live())
        return;
    int saved_errno = errno;
    for (size_t index = 0; index < call->plan->input_count; index++) {
        struct input input = call->plan->inputs[index];
        const struct parameter *parameter = &call->plan->signature.parameters[input.index];
        uint64_t word = call->frame[input.slot];
        if (input.type == TYPE_OBJECT)
            adopt_argument(call, word, input.object_kind);
        size_t count =
            input.type == TYPE_OBJECTS ? (cl_uint)*call_word(call, parameter->count_index) : 0;
        if (count && thread_can_read(call->thread, word, count * sizeof word))
            for (size_t member = 0; member < count; member++)
                adopt_argument(call, ((const uint64_t *)word)[member], input.object_kind);
    }
    errno = saved_errno;
}
