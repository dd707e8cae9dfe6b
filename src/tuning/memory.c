// A snapshot's memories and arguments on the device.
#include "tuning/rig.h"

#define ACCESS_FLAGS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)

static bool is_view(const struct snapshot_argument *argument)
{
    return argument->kind == SNAPSHOT_BUFFER || argument->kind == SNAPSHOT_IMAGE;
}

// Those of its views where they agree, since a driver may place memory by them.
static cl_mem_flags access_flags(const struct snapshot *snapshot, size_t index)
{
    cl_mem_flags flags = 0;
    FOR_EACH (argument, &snapshot->arguments)
        if (is_view(argument) && argument->memory == index)
            flags |= (argument->flags & ACCESS_FLAGS) ?: CL_MEM_READ_WRITE;
    return flags == CL_MEM_READ_ONLY || flags == CL_MEM_WRITE_ONLY ? flags : CL_MEM_READ_WRITE;
}

static cl_mem make_image(const struct rig *rig, const struct snapshot_image *image,
                         cl_mem_flags flags, cl_mem buffer, cl_int *status)
{
    bool has_height = image->type != CL_MEM_OBJECT_IMAGE1D_ARRAY;
    cl_image_format format = {(cl_uint)image->channel_order, (cl_uint)image->channel_type};
    cl_image_desc description = {
        .image_type = (cl_uint)image->type,
        .image_width = (size_t)image->size[0],
        .image_height = has_height ? (size_t)image->size[1] : 1,
        .image_depth = (size_t)image->size[2],
        .image_array_size = (size_t)image->size[has_height ? 2 : 1],
        .image_row_pitch =
            buffer && image->type == CL_MEM_OBJECT_IMAGE2D ? (size_t)image->pitch_bytes[1] : 0,
        .buffer = buffer,
    };
    cl_mem handle = rig->cl.clCreateImage(rig->context, flags, &format, &description, NULL, status);
    size_t pixel_bytes = 0;
    // Transfers go by the driver's size of a pixel, so a snapshot's must be the same.
    if (handle)
        rig->cl.clGetImageInfo(handle, CL_IMAGE_ELEMENT_SIZE, sizeof pixel_bytes, &pixel_bytes,
                               NULL);
    if (handle && pixel_bytes != (size_t)image->pixel_bytes)
        *status = CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
    return handle;
}

static bool allocate_memory(struct rig *rig, size_t index, struct error *error)
{
    const struct snapshot_memory *memory = &rig->snapshot->memories.items[index];
    struct rigged_memory *rigged = &rig->memories[index];
    *rigged = (struct rigged_memory){.before = memory->before,
                                     .expected = memory->after,
                                     .found = memory_allocate(memory->size_bytes, 1),
                                     .is_dirty = true};
    FOR_EACH (argument, &rig->snapshot->arguments)
        if (argument->kind == SNAPSHOT_IMAGE && argument->memory == index && !rigged->image &&
            strncmp(memory->name, "Image", strlen("Image")) == 0)
            rigged->image = &argument->image;
    cl_mem_flags flags = access_flags(rig->snapshot, index);
    cl_int status = CL_INVALID_OPERATION;
    if (memory->svm_address) {
        if (rig->cl.clSVMAlloc)
            rigged->pointer = rig->cl.clSVMAlloc(rig->context, flags, memory->size_bytes, 0);
        status = rigged->pointer ? CL_SUCCESS : status;
    } else if (rigged->image) {
        rigged->handle = make_image(rig, rigged->image, flags, NULL, &status);
    } else {
        rigged->handle =
            rig->cl.clCreateBuffer(rig->context, flags, memory->size_bytes, NULL, &status);
    }
    AUTO_FREE char *what = memory_format("make %s", memory->name);
    return rig_succeeds(status, what, error);
}

// Any aligned word that points into the snapshot's SVM is taken for a pointer.
static void move_pointers(const struct rig *rig, uint8_t *contents, size_t size_bytes, bool is_back)
{
    const struct snapshot *snapshot = rig->snapshot;
    for (size_t offset = 0; offset + sizeof(uint64_t) <= size_bytes; offset += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, contents + offset, sizeof word);
        for (size_t index = 0; index < snapshot->memories.count; index++) {
            uint64_t recorded = snapshot->memories.items[index].svm_address;
            uint64_t own = (uint64_t)rig->memories[index].pointer;
            uint64_t distance = word - (is_back ? own : recorded);
            if (recorded && distance < snapshot->memories.items[index].size_bytes)
                memcpy(contents + offset, &(uint64_t){distance + (is_back ? recorded : own)},
                       sizeof word);
        }
    }
}

static cl_int make_view(const struct rig *rig, const struct snapshot_argument *argument,
                        uint64_t *handle)
{
    const struct rigged_memory *rigged = &rig->memories[argument->memory];
    cl_mem view = rigged->handle;
    cl_int status = CL_SUCCESS;
    if (rigged->pointer) {
        *handle = (uint64_t)rigged->pointer + argument->offset_bytes + argument->pointer_bytes;
        return status;
    }
    if (!rigged->image &&
        argument->size_bytes != rig->snapshot->memories.items[argument->memory].size_bytes)
        view = rig->cl.clCreateSubBuffer(
            view, 0, CL_BUFFER_CREATE_TYPE_REGION,
            &(cl_buffer_region){argument->offset_bytes, argument->size_bytes}, &status);
    if (view && argument->kind == SNAPSHOT_IMAGE &&
        (!rigged->image || memcmp(rigged->image, &argument->image, sizeof argument->image) != 0))
        view = make_image(rig, &argument->image, 0, view, &status);
    *handle = (uint64_t)view;
    return status;
}

static bool make_argument(const struct rig *rig, size_t index, struct error *error)
{
    const struct snapshot_argument *argument = &rig->snapshot->arguments.items[index];
    const struct snapshot_sampler *sampler = &argument->sampler;
    cl_int status = is_view(argument) ? make_view(rig, argument, &rig->handles[index]) : CL_SUCCESS;
    if (argument->kind == SNAPSHOT_SAMPLER)
        rig->handles[index] = (uint64_t)rig->cl.clCreateSampler(
            rig->context, sampler->is_normalized != 0, (cl_uint)sampler->addressing,
            (cl_uint)sampler->filter, &status);
    AUTO_FREE char *what = memory_format("make argument %zu", index);
    return rig_succeeds(status, what, error);
}

bool rig_allocate(struct rig *rig, struct error *error)
{
    const struct snapshot *snapshot = rig->snapshot;
    rig->memories = memory_allocate(snapshot->memories.count, sizeof *rig->memories);
    rig->handles = memory_allocate(snapshot->arguments.count, sizeof *rig->handles);
    for (size_t index = 0; index < snapshot->memories.count; index++)
        if (!allocate_memory(rig, index, error))
            return false;
    // The mapping is this process's own, so it may be written to.
    FOR_EACH (memory, &snapshot->memories)
        if (memory->svm_address)
            move_pointers(rig, (uint8_t *)memory->before, memory->size_bytes, false);
    for (size_t index = 0; index < snapshot->arguments.count; index++)
        if (!make_argument(rig, index, error))
            return false;
    return true;
}

// Local memory is nearly always sized by the group, so it grows with that.
static size_t local_bytes(const struct snapshot *snapshot, const struct trial *trial,
                          uint64_t bytes)
{
    uint64_t recorded = snapshot->local_size[0] * snapshot->local_size[1] * snapshot->local_size[2];
    uint64_t items = trial->local_size[0] * trial->local_size[1] * trial->local_size[2];
    return recorded && items > recorded ? bytes * ((items + recorded - 1) / recorded) : bytes;
}

static cl_int set_argument(const struct rig *rig, const struct trial *trial, cl_uint index)
{
    const struct snapshot_argument *argument = &rig->snapshot->arguments.items[index];
    if (argument->kind == SNAPSHOT_VALUE)
        return rig->cl.clSetKernelArg(rig->kernel, index, argument->size_bytes, argument->value);
    if (argument->kind == SNAPSHOT_LOCAL) {
        // A global pointer that was set to NULL looks the same, and its size must stay.
        size_t grown = local_bytes(rig->snapshot, trial, argument->size_bytes);
        return rig->cl.clSetKernelArg(rig->kernel, index, grown, NULL) == CL_SUCCESS
                   ? CL_SUCCESS
                   : rig->cl.clSetKernelArg(rig->kernel, index, argument->size_bytes, NULL);
    }
    if (is_view(argument) && rig->memories[argument->memory].pointer)
        return rig->cl.clSetKernelArgSVMPointer(rig->kernel, index, (void *)rig->handles[index]);
    return rig->cl.clSetKernelArg(rig->kernel, index, sizeof(cl_mem), &rig->handles[index]);
}

bool rig_set_arguments(const struct rig *rig, const struct trial *trial, struct error *error)
{
    const struct snapshot *snapshot = rig->snapshot;
    cl_uint count = 0;
    rig->cl.clGetKernelInfo(rig->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (count != snapshot->arguments.count)
        return fail_with_remedy(error, "keep the kernel's parameters as they were",
                                "%s takes %u arguments, and the snapshot has %zu", snapshot->kernel,
                                count, snapshot->arguments.count);
    for (cl_uint index = 0; index < count; index++) {
        AUTO_FREE char *what = memory_format("set argument %u", index);
        if (!rig_succeeds(set_argument(rig, trial, index), what, error))
            return false;
    }
    AUTO(array_free) ARRAY(void *) pointers = {0};
    for (size_t index = 0; index < snapshot->memories.count; index++)
        if (rig->memories[index].pointer)
            array_push(&pointers, rig->memories[index].pointer);
    // Drivers that need no such list may refuse it.
    if (pointers.count)
        rig->cl.clSetKernelExecInfo(rig->kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                    pointers.count * sizeof(void *), pointers.items);
    return true;
}

static cl_int transfer(const struct rig *rig, size_t index, bool is_read)
{
    const struct rigged_memory *rigged = &rig->memories[index];
    size_t size = rig->snapshot->memories.items[index].size_bytes;
    const size_t origin[3] = {0};
    const size_t *region = rigged->image ? (const size_t *)rigged->image->size : NULL;
    if (rigged->pointer)
        return rig->cl.clEnqueueSVMMemcpy(
            rig->queue, CL_TRUE, is_read ? rigged->found : rigged->pointer,
            is_read ? rigged->pointer : rigged->before, size, 0, NULL, NULL);
    if (region && is_read)
        return rig->cl.clEnqueueReadImage(rig->queue, rigged->handle, CL_TRUE, origin, region, 0, 0,
                                          rigged->found, 0, NULL, NULL);
    if (region)
        return rig->cl.clEnqueueWriteImage(rig->queue, rigged->handle, CL_TRUE, origin, region, 0,
                                           0, rigged->before, 0, NULL, NULL);
    if (is_read)
        return rig->cl.clEnqueueReadBuffer(rig->queue, rigged->handle, CL_TRUE, 0, size,
                                           rigged->found, 0, NULL, NULL);
    return rig->cl.clEnqueueWriteBuffer(rig->queue, rigged->handle, CL_TRUE, 0, size,
                                        rigged->before, 0, NULL, NULL);
}

bool rig_restore(const struct rig *rig, struct error *error)
{
    for (size_t index = 0; index < rig->snapshot->memories.count; index++)
        if (rig->memories[index].is_dirty &&
            !rig_succeeds(transfer(rig, index, false), "write the kernel's input", error))
            return false;
    return true;
}

bool rig_read(const struct rig *rig, struct error *error)
{
    for (size_t index = 0; index < rig->snapshot->memories.count; index++) {
        struct rigged_memory *rigged = &rig->memories[index];
        size_t size = rig->snapshot->memories.items[index].size_bytes;
        if (!rig_succeeds(transfer(rig, index, true), "read the kernel's output", error))
            return false;
        rigged->is_dirty = memcmp(rigged->found, rigged->before, size) != 0;
        if (rigged->pointer)
            move_pointers(rig, rigged->found, size, true);
    }
    return true;
}
