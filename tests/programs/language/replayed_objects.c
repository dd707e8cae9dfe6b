#include "replayed.h"

#include "base/map.h"

#include <string.h>

// From each live memory and sampler to nothing: tells their handles from other arguments.
static struct map objects;

static void *made(void *object, cl_int *status)
{
    if (status)
        *status = CL_SUCCESS;
    return object;
}

static cl_int finished(cl_event *event)
{
    if (event)
        *event = replayed_handle();
    return CL_SUCCESS;
}

cl_context clCreateContext(UNUSED const cl_context_properties *properties, UNUSED cl_uint count,
                           UNUSED const cl_device_id *devices,
                           UNUSED void (*notify)(const char *, const void *, size_t, void *),
                           UNUSED void *data, cl_int *status)
{
    return made(replayed_handle(), status);
}

cl_command_queue clCreateCommandQueue(UNUSED cl_context context, UNUSED cl_device_id device,
                                      UNUSED cl_command_queue_properties properties, cl_int *status)
{
    return made(replayed_handle(), status);
}

static cl_mem make_object(struct snapshot_argument view, const void *contents, cl_int *status)
{
    cl_mem memory = NEW(struct _cl_mem);
    *memory = (struct _cl_mem){view, memory_allocate(view.size_bytes + 1, 1), contents != NULL};
    if (contents)
        memcpy(memory->contents, contents, view.size_bytes);
    map_insert(&objects, (uintptr_t)memory);
    return made(memory, status);
}

cl_mem clCreateBuffer(UNUSED cl_context context, cl_mem_flags flags, size_t size, void *contents,
                      cl_int *status)
{
    struct snapshot_argument view = {.kind = SNAPSHOT_BUFFER, .size_bytes = size, .flags = flags};
    return make_object(view, contents, status);
}

static int64_t pixel_bytes(const cl_image_format *format)
{
    // In the order of OpenCL's numbers. A negative size is that of the whole pixel.
    static const int channels[] = {1, 1, 2, 2, 3, 4, 4, 4, 1, 1, 1, 2, 3, 1, 1, 3, 4, 4, 4, 4};
    static const int sizes[] = {1, 2, 1, 2, -2, -2, -4, 1, 2, 4, 1, 2, 4, 2, 4, -4, -4};
    int64_t size = sizes[format->image_channel_data_type - CL_SNORM_INT8];
    return size < 0 ? -size : size * channels[format->image_channel_order - CL_R];
}

cl_mem clCreateImage(UNUSED cl_context context, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *shape, void *contents, cl_int *status)
{
    cl_mem_object_type type = shape->image_type;
    struct snapshot_image image = {type,
                                   format->image_channel_order,
                                   format->image_channel_data_type,
                                   pixel_bytes(format),
                                   {(int64_t)shape->image_width, 1, 1}};
    if (type <= CL_MEM_OBJECT_IMAGE2D_ARRAY)
        image.size[1] = (int64_t)shape->image_height;
    if (type == CL_MEM_OBJECT_IMAGE3D)
        image.size[2] = (int64_t)shape->image_depth;
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        image.size[type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2] = (int64_t)shape->image_array_size;
    int64_t size = image.pixel_bytes;
    for (int axis = 0; axis < 3; size *= image.size[axis++])
        image.pitch_bytes[axis] = size;
    struct snapshot_argument view = {SNAPSHOT_IMAGE, (uint64_t)size, .flags = flags,
                                     .image = image};
    return make_object(view, contents, status);
}

cl_sampler clCreateSampler(UNUSED cl_context context, cl_bool is_normalized,
                           cl_addressing_mode addressing, cl_filter_mode filter, cl_int *status)
{
    struct snapshot_argument view = {SNAPSHOT_SAMPLER,
                                     .sampler = {is_normalized, addressing, filter}};
    return (cl_sampler)make_object(view, NULL, status);
}

cl_int clReleaseMemObject(cl_mem memory)
{
    if (!memory)
        return CL_INVALID_MEM_OBJECT;
    map_remove(&objects, (uintptr_t)memory);
    free(memory->contents);
    free(memory);
    return CL_SUCCESS;
}

cl_int clReleaseSampler(cl_sampler sampler)
{
    return clReleaseMemObject((cl_mem)sampler);
}

#define WAITS UNUSED cl_uint wait_count, UNUSED const cl_event *waits, cl_event *event

cl_int clEnqueueWriteBuffer(UNUSED cl_command_queue queue, cl_mem memory, UNUSED cl_bool blocks,
                            size_t offset, size_t size, const void *data, WAITS)
{
    memcpy(memory->contents + offset, data, size);
    memory->is_written = true;
    return finished(event);
}

cl_int clEnqueueReadBuffer(UNUSED cl_command_queue queue, cl_mem memory, UNUSED cl_bool blocks,
                           size_t offset, size_t size, void *data, WAITS)
{
    memcpy(data, memory->contents + offset, size);
    return finished(event);
}

// Only whole images without padding move.
#define WHOLE_IMAGE                                                                                \
    cl_bool blocks, UNUSED const size_t *origin, UNUSED const size_t *region,                      \
        UNUSED size_t row_pitch, UNUSED size_t slice_pitch

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, WHOLE_IMAGE, const void *data,
                           WAITS)
{
    return clEnqueueWriteBuffer(queue, image, blocks, 0, image->view.size_bytes, data, 0, NULL,
                                event);
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, WHOLE_IMAGE, void *data, WAITS)
{
    return clEnqueueReadBuffer(queue, image, blocks, 0, image->view.size_bytes, data, 0, NULL,
                               event);
}

static struct snapshot_file copy_file(const char *name, const char *text)
{
    return (struct snapshot_file){memory_copy_text(name), memory_copy_text(text), strlen(text)};
}

void replayed_add_unit(cl_program program, const char *name, const char *text, const char *options)
{
    array_push(&program->units,
               (struct snapshot_unit){copy_file(name, text), memory_copy_text(options)});
}

void replayed_add_header(cl_program program, const char *name, const char *text)
{
    array_push(&program->units.items[program->units.count - 1].headers, copy_file(name, text));
}

// Takes one string, which ends in a NUL.
cl_program clCreateProgramWithSource(UNUSED cl_context context, UNUSED cl_uint count,
                                     const char **texts, UNUSED const size_t *sizes, cl_int *status)
{
    cl_program program = NEW(struct _cl_program);
    replayed_add_unit(program, "program.cl", texts[0], "");
    return made(program, status);
}

// The engine compiles at the first dispatch.
cl_int clBuildProgram(cl_program program, UNUSED cl_uint count, UNUSED const cl_device_id *devices,
                      const char *options, UNUSED void (*notify)(cl_program, void *),
                      UNUSED void *data)
{
    program->units.items[0].options = memory_copy_text(options ?: "");
    return CL_SUCCESS;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status)
{
    cl_kernel kernel = NEW(struct _cl_kernel);
    *kernel = (struct _cl_kernel){program, memory_copy_text(name)};
    return made(kernel, status);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (index >= LENGTH(kernel->arguments))
        return CL_INVALID_ARG_INDEX;
    cl_mem memory = NULL;
    if (value && size == sizeof(cl_mem))
        memcpy(&memory, value, size);
    kernel->argument_count = GREATER(kernel->argument_count, (size_t)index + 1);
    kernel->memories[index] = map_find(&objects, (uintptr_t)memory) ? memory : NULL;
    if (kernel->memories[index])
        kernel->arguments[index] = memory->view;
    else if (value)
        kernel->arguments[index] = (struct snapshot_argument){
            SNAPSHOT_VALUE, size, memcpy(memory_allocate(size, 1), value, size)};
    else
        kernel->arguments[index] = (struct snapshot_argument){SNAPSHOT_LOCAL, size};
    return CL_SUCCESS;
}

// Every command has ended by the time that its call returns, and small objects last until exit.
#define NOTHING_TO_DO(name, type)                                                                  \
    cl_int name(UNUSED type handle)                                                                \
    {                                                                                              \
        return CL_SUCCESS;                                                                         \
    }

NOTHING_TO_DO(clFinish, cl_command_queue)
NOTHING_TO_DO(clRetainKernel, cl_kernel)
NOTHING_TO_DO(clReleaseKernel, cl_kernel)
NOTHING_TO_DO(clReleaseProgram, cl_program)
NOTHING_TO_DO(clReleaseCommandQueue, cl_command_queue)
NOTHING_TO_DO(clReleaseContext, cl_context)

cl_int clWaitForEvents(UNUSED cl_uint count, UNUSED const cl_event *events)
{
    return CL_SUCCESS;
}
