#include "snapshot/validity.h"

#include <string.h>

static const char *find_shape_fault(const struct snapshot *snapshot)
{
    if (snapshot->dimensions < 1 || snapshot->dimensions > 3)
        return "it has not 1, 2 or 3 dimensions";
    uint64_t items = 1;
    uint64_t group_items = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t global = snapshot->global_size[axis];
        uint64_t local = snapshot->local_size[axis];
        uint64_t end;
        if (!global || __builtin_mul_overflow(items, global, &items) || items > INT64_MAX ||
            __builtin_add_overflow(snapshot->global_offset[axis], global, &end))
            return "its global size is impossible";
        if (!local != !snapshot->local_size[0] ||
            __builtin_mul_overflow(group_items, local, &group_items) || group_items > INT32_MAX)
            return "its local size is impossible";
        if (axis >= snapshot->dimensions &&
            (global != 1 || local > 1 || snapshot->global_offset[axis]))
            return "it has sizes beyond its dimensions";
    }
    return NULL;
}

static bool image_fits(const struct snapshot_image *image, uint64_t size_bytes)
{
    int64_t end = image->pixel_bytes;
    if (end < 1 || end > 16)
        return false;
    for (int axis = 0; axis < 3; axis++) {
        int64_t span;
        if (image->size[axis] < 1 || image->size[axis] > INT32_MAX ||
            image->pitch_bytes[axis] < (image->size[axis] > 1 ? end : 0) ||
            __builtin_mul_overflow(image->size[axis] - 1, image->pitch_bytes[axis], &span) ||
            __builtin_add_overflow(end, span, &end))
            return false;
    }
    return (uint64_t)end <= size_bytes;
}

static const char *find_argument_fault(const struct snapshot *snapshot,
                                       const struct snapshot_argument *argument)
{
    if (argument->kind < SNAPSHOT_VALUE || argument->kind > SNAPSHOT_SAMPLER)
        return "an argument is of no known kind";
    if (argument->kind == SNAPSHOT_LOCAL && argument->size_bytes > INT32_MAX)
        return "its local memory is impossibly large";
    if (argument->kind != SNAPSHOT_BUFFER && argument->kind != SNAPSHOT_IMAGE)
        return NULL;
    if (argument->memory >= snapshot->memories.count)
        return "an argument names a memory that it lacks";
    uint64_t size_bytes = snapshot->memories.items[argument->memory].size_bytes;
    if (argument->offset_bytes > size_bytes ||
        argument->size_bytes > size_bytes - argument->offset_bytes ||
        argument->pointer_bytes > argument->size_bytes)
        return "an argument reaches outside its memory";
    if (argument->kind == SNAPSHOT_IMAGE && !image_fits(&argument->image, argument->size_bytes))
        return "an image does not fit its memory";
    return NULL;
}

const char *snapshot_find_fault(const struct snapshot *snapshot)
{
    const char *fault = find_shape_fault(snapshot);
    FOR_EACH (argument, &snapshot->arguments)
        fault = fault ? fault : find_argument_fault(snapshot, argument);
    FOR_EACH (memory, &snapshot->memories)
        if (!memory->before || memory->svm_address > UINT64_MAX - memory->size_bytes)
            return "a memory has no contents, or an impossible address";
    FOR_EACH (memory, &snapshot->memories)
        FOR_EACH_HOLE (hole, &memory->holes)
            if (hole->start > hole->end || hole->end > memory->size_bytes)
                return "an unwritten part lies outside its memory";
    FOR_EACH (unit, &snapshot->units)
        if (strchr(unit->source.name, '/'))
            return "a source's name is not a plain one";
    return fault;
}
