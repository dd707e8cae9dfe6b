#include "fluid.h"

#include "device.h"
#include "support.h"

#include <CL/cl_gl.h>
#include <GL/glcorearb.h>
#include <stdio.h>

#define PRESSURE_ITERATIONS 12

EMBED(fluid_source, "fluid.cl");

// clang-format off
enum kernel {
    FIND_CURL, ADD_FORCES, FIND_DIVERGENCE, RELAX_PRESSURE, SUBTRACT_PRESSURE, ADVECT,
    CORRECT_ADVECTION, LIGHT_SMOKE, KERNEL_COUNT
};

static const char *const kernel_names[KERNEL_COUNT] = {
    "find_curl", "add_forces", "find_divergence", "relax_pressure", "subtract_pressure", "advect",
    "correct_advection", "light_smoke"};
// clang-format on

struct fluid {
    struct device device;
    struct grid grid;
    struct plants plants;
    cl_program program;
    cl_kernel kernels[KERNEL_COUNT];

    // A float4 for each cell.
    cl_mem air, next_air, guess, curl, texels;
    // A float for each cell.
    cl_mem smoke, divergence, pressure, next_pressure;

    GLuint texture;
    cl_mem shared_texture; // NULL where the texels go through `host_texels`
    cl_float4 *host_texels;
};

static size_t cell_count(const struct fluid *fluid)
{
    return (size_t)fluid->grid.x * fluid->grid.y * fluid->grid.z;
}

static void build_kernels(struct fluid *fluid)
{
    char flags[128];
    snprintf(flags, sizeof flags, "-DGRID_X=%d -DGRID_Y=%d -DGRID_Z=%d%s%s", fluid->grid.x,
             fluid->grid.y, fluid->grid.z, fluid->plants.slow ? " -DPLANT_SLOW" : "",
             fluid->plants.overrun ? " -DPLANT_OVERRUN" : "");
    fluid->program = device_build(&fluid->device, fluid_source, flags);
    for (int index = 0; index < KERNEL_COUNT; index++) {
        cl_int status;
        fluid->kernels[index] = clCreateKernel(fluid->program, kernel_names[index], &status);
        check(status, "creating a kernel");
    }
}

static cl_mem create_zeros(const struct fluid *fluid, size_t size_bytes)
{
    cl_int status;
    cl_mem buffer =
        clCreateBuffer(fluid->device.context, CL_MEM_READ_WRITE, size_bytes, NULL, &status);
    check(status, "creating a buffer");
    check(clEnqueueFillBuffer(fluid->device.queue, buffer, &(float){0}, sizeof(float), 0,
                              size_bytes, 0, NULL, NULL),
          "clearing a buffer");
    return buffer;
}

// The front of a larger buffer, so that the planted overrun lands in memory that is ours.
static cl_mem create_padded_zeros(const struct fluid *fluid, size_t size_bytes)
{
    cl_int status;
    cl_mem whole = create_zeros(fluid, size_bytes + 4096);
    cl_mem front = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                     &(cl_buffer_region){0, size_bytes}, &status);
    check(status, "creating a sub-buffer");
    clReleaseMemObject(whole);
    return front;
}

struct fluid *fluid_create(struct grid grid, unsigned texture, const struct options *options)
{
    struct fluid *fluid = allocate(1, sizeof *fluid);
    *fluid = (struct fluid){.device = device_open(!options->never_shares),
                            .grid = grid,
                            .plants = options->plants,
                            .texture = texture};
    build_kernels(fluid);

    size_t scalar_bytes = cell_count(fluid) * sizeof(cl_float);
    size_t vector_bytes = cell_count(fluid) * sizeof(cl_float4);
    fluid->air = create_zeros(fluid, vector_bytes);
    fluid->next_air = create_zeros(fluid, vector_bytes);
    fluid->guess = create_zeros(fluid, vector_bytes);
    fluid->curl = create_zeros(fluid, vector_bytes);
    fluid->texels =
        (fluid->plants.overrun ? create_padded_zeros : create_zeros)(fluid, vector_bytes);
    fluid->smoke = create_zeros(fluid, scalar_bytes);
    fluid->divergence = create_zeros(fluid, scalar_bytes);
    fluid->pressure = create_zeros(fluid, scalar_bytes);
    fluid->next_pressure = create_zeros(fluid, scalar_bytes);

    if (fluid->device.shares_with_opengl) {
        glFinish();
        fluid->shared_texture = clCreateFromGLTexture(fluid->device.context, CL_MEM_WRITE_ONLY,
                                                      GL_TEXTURE_3D, 0, texture, NULL);
    }
    if (!fluid->shared_texture)
        fluid->host_texels = allocate(cell_count(fluid), sizeof(cl_float4));
    printf("OpenCL on %s %s the smoke %s OpenGL on %s\n", fluid->device.name,
           fluid->shared_texture ? "shares" : "copies", fluid->shared_texture ? "with" : "to",
           glGetString(GL_RENDERER));
    return fluid;
}

void fluid_destroy(struct fluid *fluid)
{
    cl_mem objects[] = {fluid->air,    fluid->next_air,      fluid->guess,    fluid->curl,
                        fluid->texels, fluid->divergence,    fluid->pressure, fluid->next_pressure,
                        fluid->smoke,  fluid->shared_texture};
    for (size_t index = 0; index < LENGTH(objects); index++)
        if (objects[index])
            clReleaseMemObject(objects[index]);
    for (int index = 0; index < KERNEL_COUNT; index++)
        clReleaseKernel(fluid->kernels[index]);
    clReleaseProgram(fluid->program);
    device_close(&fluid->device);
    free(fluid->host_texels);
    free(fluid);
}

// Enqueues a work-item for each cell. `buffers`, which ends in NULL, are the first arguments.
static void enqueue(const struct fluid *fluid, enum kernel which, const cl_mem *buffers)
{
    cl_kernel kernel = fluid->kernels[which];
    for (cl_uint index = 0; buffers[index]; index++)
        check(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffers[index]), "passing a buffer");
    size_t global[] = {fluid->grid.x, fluid->grid.y, fluid->grid.z};
    // As wide as divides the grid: neighbours along x are neighbours in memory.
    size_t width = 32;
    while (global[0] % width)
        width /= 2;
    size_t local[] = {width, 4, width < 16 ? 4 : 1};
    check(
        clEnqueueNDRangeKernel(fluid->device.queue, kernel, 3, NULL, global, local, 0, NULL, NULL),
        kernel_names[which]);
}

#define ENQUEUE(fluid, which, ...) enqueue(fluid, which, (const cl_mem[]){__VA_ARGS__, NULL})

static void swap(cl_mem *first, cl_mem *second)
{
    cl_mem held = *first;
    *first = *second;
    *second = held;
}

void fluid_step(struct fluid *fluid, int step)
{
    check(clSetKernelArg(fluid->kernels[ADD_FORCES], 3, sizeof step, &step), "passing the step");
    ENQUEUE(fluid, FIND_CURL, fluid->air, fluid->curl);
    ENQUEUE(fluid, ADD_FORCES, fluid->air, fluid->curl, fluid->next_air);
    swap(&fluid->air, &fluid->next_air);

    // The last step's pressure is the first guess, so a few iterations are enough.
    ENQUEUE(fluid, FIND_DIVERGENCE, fluid->air, fluid->divergence);
    for (int iteration = 0; iteration < PRESSURE_ITERATIONS; iteration++) {
        ENQUEUE(fluid, RELAX_PRESSURE, fluid->pressure, fluid->divergence, fluid->next_pressure);
        swap(&fluid->pressure, &fluid->next_pressure);
    }
    ENQUEUE(fluid, SUBTRACT_PRESSURE, fluid->air, fluid->pressure);

    ENQUEUE(fluid, ADVECT, fluid->air, fluid->guess);
    ENQUEUE(fluid, CORRECT_ADVECTION, fluid->air, fluid->guess, fluid->next_air, fluid->smoke);
    swap(&fluid->air, &fluid->next_air);

    if (fluid->plants.leak)
        create_zeros(fluid, 64 * 1024);
}

// Without cl_khr_gl_event, each side must finish before the other touches the texture.
static void share_texels(const struct fluid *fluid)
{
    cl_command_queue queue = fluid->device.queue;
    size_t origin[] = {0, 0, 0};
    size_t region[] = {fluid->grid.x, fluid->grid.y, fluid->grid.z};
    glFinish();
    check(clEnqueueAcquireGLObjects(queue, 1, &fluid->shared_texture, 0, NULL, NULL),
          "acquiring the texture");
    check(clEnqueueCopyBufferToImage(queue, fluid->texels, fluid->shared_texture, 0, origin, region,
                                     0, NULL, NULL),
          "filling the texture");
    check(clEnqueueReleaseGLObjects(queue, 1, &fluid->shared_texture, 0, NULL, NULL),
          "releasing the texture");
    check(clFinish(queue), "waiting for the smoke");
}

static void copy_texels(const struct fluid *fluid)
{
    check(clEnqueueReadBuffer(fluid->device.queue, fluid->texels, CL_TRUE, 0,
                              cell_count(fluid) * sizeof(cl_float4), fluid->host_texels, 0, NULL,
                              NULL),
          "reading the smoke");
    glTextureSubImage3D(fluid->texture, 0, 0, 0, 0, fluid->grid.x, fluid->grid.y, fluid->grid.z,
                        GL_RGBA, GL_FLOAT, fluid->host_texels);
}

void fluid_fill_texture(struct fluid *fluid, struct vector towards_light)
{
    cl_float4 light = {{towards_light.x, towards_light.y, towards_light.z, 0}};
    check(clSetKernelArg(fluid->kernels[LIGHT_SMOKE], 2, sizeof light, &light),
          "passing the light");
    ENQUEUE(fluid, LIGHT_SMOKE, fluid->smoke, fluid->texels);
    (fluid->shared_texture ? share_texels : copy_texels)(fluid);
}
