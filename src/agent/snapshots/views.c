// Turns arguments into views of memories. Views that overlap share one memory; the rest of a buffer
// that only sub-buffers are taken from is left out.
#include "agent/snapshots/survey.h"

#include <inttypes.h>

#define ACCESS_FLAGS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_FLAGS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
#define NO_ARGUMENT SIZE_MAX
#define OTHER_KERNELS "choose other kernels with --kernel"

struct memory_view {
    size_t argument;
    uint64_t root; // a cl_mem, or an SVM address
    bool is_svm;
    uint64_t start, end;
    struct memory_origin origin; // by which to read just this view; all zeros where there is none
    bool is_merged;
};

static uint64_t memory_number(const struct survey *survey, cl_mem memory, cl_uint query,
                              size_t size_bytes)
{
    return properties_ask_number(survey->driver->clGetMemObjectInfo, memory, query, size_bytes);
}

static int64_t image_size(const struct survey *survey, cl_mem image, cl_uint query)
{
    return (int64_t)properties_ask_number(survey->driver->clGetImageInfo, image, query,
                                          sizeof(size_t));
}

// Not every driver reports what a view inherits.
static cl_mem_flags flags_of(const struct survey *survey, cl_mem memory, cl_mem root)
{
    cl_mem_flags flags = memory_number(survey, memory, CL_MEM_FLAGS, sizeof flags);
    cl_mem_flags inherited = memory_number(survey, root, CL_MEM_FLAGS, sizeof flags);
    return flags | (flags & ACCESS_FLAGS ? 0 : inherited & ACCESS_FLAGS) |
           (flags & HOST_FLAGS ? 0 : inherited & HOST_FLAGS);
}

static bool is_hidden(cl_mem_flags flags)
{
    return flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS);
}

// The pitches are those of tightly packed pixels, but for the rows of one that lies in a buffer.
static struct snapshot_image measure_image(const struct survey *survey, cl_mem handle,
                                           bool lies_in_buffer)
{
    cl_image_format format = {0};
    survey->driver->clGetImageInfo(handle, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    int64_t type = (int64_t)memory_number(survey, handle, CL_MEM_TYPE, sizeof(cl_uint));
    struct snapshot_image image = {type,
                                   format.image_channel_order,
                                   format.image_channel_data_type,
                                   image_size(survey, handle, CL_IMAGE_ELEMENT_SIZE),
                                   {image_size(survey, handle, CL_IMAGE_WIDTH), 1, 1}};
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        image.size[1] = image_size(survey, handle, CL_IMAGE_ARRAY_SIZE);
    else if (type != CL_MEM_OBJECT_IMAGE1D && type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
        image.size[1] = image_size(survey, handle, CL_IMAGE_HEIGHT);
    if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D)
        image.size[2] = image_size(
            survey, handle, type == CL_MEM_OBJECT_IMAGE3D ? CL_IMAGE_DEPTH : CL_IMAGE_ARRAY_SIZE);
    image.pitch_bytes[0] = image.pixel_bytes;
    image.pitch_bytes[1] = lies_in_buffer && type == CL_MEM_OBJECT_IMAGE2D
                               ? image_size(survey, handle, CL_IMAGE_ROW_PITCH)
                               : image.pixel_bytes * image.size[0];
    image.pitch_bytes[2] = image.pitch_bytes[1] * image.size[1];
    return image;
}

static void add_memory_object(struct survey *survey, const struct tracked_argument *tracked,
                              struct snapshot_argument *argument)
{
    cl_mem handle = (cl_mem)tracked->handle;
    struct memory_view view = {survey->snapshot.arguments.count};
    cl_mem root = tracking_root(survey->driver, handle, &view.start);
    view.root = (uint64_t)root;
    argument->flags = flags_of(survey, handle, root);
    argument->size_bytes = memory_number(survey, handle, CL_MEM_SIZE, sizeof(size_t));
    view.origin = (struct memory_origin){handle, .is_hidden = is_hidden(argument->flags)};
    if (tracked->kind == SNAPSHOT_IMAGE) {
        bool lies_in_buffer =
            memory_number(survey, root, CL_MEM_TYPE, sizeof(cl_uint)) == CL_MEM_OBJECT_BUFFER;
        argument->image = measure_image(survey, handle, lies_in_buffer);
        argument->size_bytes = (uint64_t)(argument->image.pitch_bytes[2] * argument->image.size[2]);
        memcpy(view.origin.region, argument->image.size, sizeof view.origin.region);
        if (lies_in_buffer)
            view.origin = (struct memory_origin){0};
    }
    view.end = view.start + argument->size_bytes;
    POOL_PUSH(&survey->pool, &survey->views, view);
}

static bool add_allocation(struct survey *survey, uint64_t pointer, size_t index,
                           struct snapshot_argument *argument, struct error *error)
{
    struct allocation allocation = tracking_find_allocation(pointer);
    if (!allocation.object)
        return fail_with_remedy(
            error, "allocate it with clSVMAlloc, in a program that was started under hetscope",
            "the kernel is given a pointer into no SVM allocation that hetscope has seen");
    argument->size_bytes = allocation.size_bytes;
    argument->pointer_bytes = pointer - allocation.address;
    argument->flags = allocation.flags;
    survey->is_fine_grained |= (allocation.flags & CL_MEM_SVM_ATOMICS) != 0;
    POOL_PUSH(&survey->pool, &survey->views,
              (struct memory_view){index,
                                   allocation.address,
                                   true,
                                   0,
                                   allocation.size_bytes,
                                   {.offset_bytes = allocation.address}});
    return true;
}

bool survey_add_pointer(struct survey *survey, uint64_t pointer, struct error *error)
{
    return add_allocation(survey, pointer, NO_ARGUMENT, &(struct snapshot_argument){0}, error);
}

static struct snapshot_sampler measure_sampler(const struct survey *survey, void *handle)
{
    void *get_info = survey->driver->clGetSamplerInfo;
    return (struct snapshot_sampler){
        (int64_t)properties_ask_number(get_info, handle, CL_SAMPLER_NORMALIZED_COORDS, 4),
        (int64_t)properties_ask_number(get_info, handle, CL_SAMPLER_ADDRESSING_MODE, 4),
        (int64_t)properties_ask_number(get_info, handle, CL_SAMPLER_FILTER_MODE, 4)};
}

bool survey_add_argument(struct survey *survey, const struct tracked_argument *tracked,
                         struct error *error)
{
    size_t index = survey->snapshot.arguments.count;
    struct snapshot_argument argument = {tracked->kind, tracked->size_bytes, tracked->value};
    if (tracked->object_kind == OBJECT_SVM) {
        if (!add_allocation(survey, tracked->handle, index, &argument, error))
            return false;
    } else if (tracked->object_kind != OBJECT_NONE) {
        const struct object *object = object_find(tracked->handle, tracked->object_kind);
        if (tracking_is_released(object) || object_number(object) != tracked->number)
            return fail_with_remedy(error, "keep it until the kernel has been enqueued",
                                    "the object in argument %zu was released before the dispatch",
                                    index);
        if (object->kind == OBJECT_QUEUE || object->word & WORD_PIPE)
            return fail_with_remedy(error, OTHER_KERNELS,
                                    "argument %zu is a pipe or a queue, which cannot be read",
                                    index);
        if (object->kind == OBJECT_SAMPLER)
            argument.sampler = measure_sampler(survey, (void *)tracked->handle);
        else
            add_memory_object(survey, tracked, &argument);
    }
    POOL_PUSH(&survey->pool, &survey->snapshot.arguments, argument);
    return true;
}

static bool overlaps(const struct memory_view *view, const struct memory_view *other)
{
    return view->root == other->root && view->is_svm == other->is_svm && view->start < other->end &&
           other->start < view->end;
}

// Widens a view to take in all that overlap it, and all that overlap those.
static void widen(const struct survey *survey, struct memory_view *whole)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        FOR_EACH (view, &survey->views) {
            if (!overlaps(whole, view) || (view->start >= whole->start && view->end <= whole->end))
                continue;
            whole->origin = view->start <= whole->start && view->end >= whole->end
                                ? view->origin
                                : (struct memory_origin){0};
            whole->start = LESSER(whole->start, view->start);
            whole->end = GREATER(whole->end, view->end);
            has_grown = true;
        }
    }
}

static void add_memory(struct survey *survey, const struct memory_view *whole)
{
    struct memory_origin origin = whole->origin;
    cl_mem root = (cl_mem)whole->root;
    if (!whole->is_svm && !origin.handle)
        origin = (struct memory_origin){root, whole->start,
                                        .is_hidden = is_hidden(flags_of(survey, root, root))};
    origin.size_bytes = whole->end - whole->start;
    survey->uses_host_memory |= whole->is_svm || flags_of(survey, root, root) & CL_MEM_USE_HOST_PTR;
    enum object_kind kind = whole->is_svm ? OBJECT_SVM : OBJECT_MEMORY;
    const struct object *named =
        object_find(whole->is_svm ? whole->root : (uint64_t)origin.handle, kind);

    struct snapshot_memory memory = {pool_format(&survey->pool, "%s#%" PRIu64,
                                                 whole->is_svm      ? "Svm"
                                                 : origin.region[0] ? "Image"
                                                                    : "Buffer",
                                                 object_number(named)),
                                     origin.size_bytes, whole->is_svm ? whole->root : 0};
    tracking_describe_writes(object_find(whole->root, kind), whole->start, &memory);
    POOL_PUSH(&survey->pool, &survey->snapshot.memories, memory);
    POOL_PUSH(&survey->pool, &survey->origins, origin);
}

bool survey_merge_views(struct survey *survey, struct error *error)
{
    FOR_EACH (first, &survey->views) {
        if (first->is_merged || survey->pool.has_failed)
            continue;
        struct memory_view whole = *first;
        if (whole.start == whole.end)
            return fail_with_remedy(error, "try a newer driver",
                                    "the driver does not tell the size of an argument's memory");
        widen(survey, &whole);
        FOR_EACH (view, &survey->views) {
            if (!overlaps(&whole, view))
                continue;
            view->is_merged = true;
            if (view->argument == NO_ARGUMENT)
                continue;
            struct snapshot_argument *argument = &survey->snapshot.arguments.items[view->argument];
            argument->memory = survey->snapshot.memories.count;
            argument->offset_bytes = view->start - whole.start;
        }
        add_memory(survey, &whole);
    }
    return !survey->pool.has_failed ||
           fail_with_remedy(error, "give the program more memory", "the program ran out of memory");
}
