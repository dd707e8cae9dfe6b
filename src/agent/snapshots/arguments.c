// Notes what each of a kernel's arguments was last set to.
#include "agent/describe.h"
#include "agent/properties.h"
#include "agent/snapshots/tracking.h"

#define ARGUMENT_LIMIT 4096

// 0 where the driver does not tell, as most do not without -cl-kernel-arg-info.
static cl_uint address_space_of(const struct call *call)
{
    cl_uint space = 0;
    if (call_driver(call)->clGetKernelArgInfo)
        call_driver(call)->clGetKernelArgInfo(
            (cl_kernel)*call_word(call, 0), (cl_uint)*call_word(call, 1),
            CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
    return space;
}

// An object from before an attach starts with the same dispatch table as the kernel does.
static struct object *adopt_unknown(const struct call *call, uint64_t handle)
{
    if (!describe_must_adopt || handle % sizeof handle ||
        !thread_can_read(call->thread, handle, 2 * sizeof handle) ||
        *(const uint64_t *)handle != *(const uint64_t *)*call_word(call, 0))
        return NULL;
    // Not every driver checks that a handle is of the right kind, so the parameter goes first.
    enum object_kind kind =
        address_space_of(call) != CL_KERNEL_ARG_ADDRESS_PRIVATE &&
                properties_is_valid(call_driver(call), (void *)handle, OBJECT_MEMORY)
            ? OBJECT_MEMORY
            : OBJECT_SAMPLER;
    return properties_is_valid(call_driver(call), (void *)handle, kind)
               ? describe_adopt(call, handle, kind)
               : NULL;
}

static struct object *object_in_value(const struct call *call, const void *value, size_t size_bytes)
{
    uint64_t handle = 0;
    if (size_bytes == sizeof handle)
        memcpy(&handle, value, sizeof handle);
    if (!handle)
        return NULL;
    struct object *object = object_find(handle, OBJECT_MEMORY) ?: object_find(handle, OBJECT_SAMPLER) ?: object_find(handle, OBJECT_QUEUE);
    // An integer may hold the address that a released object had.
    if (object)
        return tracking_is_released(object) ? NULL : object;
    return adopt_unknown(call, handle);
}

static struct noted_argument note_object(const struct call *call, const struct object *object)
{
    struct noted_argument noted = {{true,
                                    object->kind != OBJECT_MEMORY ? SNAPSHOT_SAMPLER
                                    : object->word & WORD_IMAGE   ? SNAPSHOT_IMAGE
                                                                  : SNAPSHOT_BUFFER,
                                    0, object->kind, object_number(object), object->handle}};
    if (object->kind == OBJECT_MEMORY) {
        cl_mem root = tracking_root(call_driver(call), (cl_mem)object->handle, &(uint64_t){0});
        noted.written = object_find((uint64_t)root, OBJECT_MEMORY);
    }
    return noted;
}

static struct noted_argument note_value(const struct call *call, const void *value,
                                        size_t size_bytes)
{
    if (!value)
        return (struct noted_argument){{true, SNAPSHOT_LOCAL, size_bytes}};
    const struct object *object = object_in_value(call, value, size_bytes);
    if (object)
        return note_object(call, object);
    void *copy = malloc(size_bytes);
    return (struct noted_argument){{copy != NULL, SNAPSHOT_VALUE, size_bytes,
                                    .value = copy ? memcpy(copy, value, size_bytes) : NULL}};
}

static struct noted_argument note_pointer(uint64_t pointer)
{
    struct object *object = tracking_find_allocation(pointer).object;
    return (struct noted_argument){{true, pointer ? SNAPSHOT_BUFFER : SNAPSHOT_NULL, 0,
                                    pointer ? OBJECT_SVM : OBJECT_NONE, object_number(object),
                                    pointer},
                                   object};
}

static bool make_room(struct notes *notes, size_t count)
{
    if (count <= notes->argument_count)
        return true;
    struct noted_argument *grown = reallocarray(notes->arguments, count, sizeof *grown);
    if (!grown)
        return false;
    memset(grown + notes->argument_count, 0, (count - notes->argument_count) * sizeof *grown);
    notes->arguments = grown;
    notes->argument_count = count;
    return true;
}

void tracking_follow_argument(const struct call *call, struct object *kernel)
{
    struct notes *notes = tracking_notes(kernel);
    cl_uint index = (cl_uint)*call_word(call, 1);
    if (!notes || index >= ARGUMENT_LIMIT || !make_room(notes, index + 1))
        return;
    free(notes->arguments[index].is.value);
    notes->arguments[index] =
        call->plan->signature.parameters[2].type == TYPE_OBJECT
            ? note_pointer(*call_word(call, 2))
            : note_value(call, (const void *)*call_word(call, 3), *call_word(call, 2));
}

void tracked_arguments_list(const struct call *call, struct object *kernel,
                            void (*take)(void *context, const struct tracked_argument *argument),
                            void *context)
{
    const struct notes *notes = tracking_notes(kernel);
    uint64_t count =
        properties_ask_number(call_driver(call)->clGetKernelInfo, (void *)kernel->handle,
                              CL_KERNEL_NUM_ARGS, sizeof(cl_uint));
    for (size_t index = 0; index < count; index++)
        take(context, notes && index < notes->argument_count ? &notes->arguments[index].is
                                                             : &(struct tracked_argument){0});
}
