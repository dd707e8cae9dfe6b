// One command of each kind, each with a size of its own.
#include "support.h"

static char host[1 << 16];

static void use_buffers(const struct setup *setup)
{
    cl_command_queue queue = setup->queue;
    cl_mem other = MADE(clCreateBuffer(setup->context, CL_MEM_READ_ONLY, 8192, NULL, &status));
    size_t origin[3] = {0};
    size_t region[3] = {16, 4, 2};
    CHECK(clEnqueueWriteBuffer(queue, setup->buffer, CL_FALSE, 0, 100, host, 0, NULL, NULL));
    CHECK(clEnqueueCopyBuffer(queue, setup->buffer, other, 0, 0, 200, 0, NULL, NULL));
    CHECK(clEnqueueFillBuffer(queue, other, &(int){7}, 4, 0, 300, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, other, CL_TRUE, 0, 400, host, 0, NULL, NULL));
    CHECK(clEnqueueReadBufferRect(queue, other, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host,
                                  0, NULL, NULL));
    void *mapped = MADE(
        clEnqueueMapBuffer(queue, other, CL_TRUE, CL_MAP_READ, 0, 500, 0, NULL, NULL, &status));
    CHECK(clEnqueueUnmapMemObject(queue, other, mapped, 0, NULL, NULL));
    CHECK(clEnqueueMigrateMemObjects(queue, 1, &other, 0, 0, NULL, NULL));
    CHECK(clRetainMemObject(other));
    CHECK(clReleaseMemObject(other));
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(other));
}

static void use_image(const struct setup *setup)
{
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 32, 16};
    cl_mem image = MADE(clCreateImage(setup->context, 0, &format, &shape, NULL, &status));
    size_t origin[3] = {0};
    size_t region[3] = {10, 5, 1};
    CHECK(clEnqueueWriteImage(setup->queue, image, CL_TRUE, origin, region, 0, 0, host, 0, NULL,
                              NULL));
    CHECK(clEnqueueCopyImageToBuffer(setup->queue, image, setup->buffer, origin, region, 0, 0, NULL,
                                     NULL));
}

static void use_shared_memory(const struct setup *setup)
{
    void *shared = clSVMAlloc(setup->context, CL_MEM_READ_WRITE, 2048, 0);
    CHECK(clEnqueueSVMMemcpy(setup->queue, CL_TRUE, shared, host, 600, 0, NULL, NULL));
    CHECK(clEnqueueSVMMemFill(setup->queue, shared, &(int){1}, 4, 700, 0, NULL, NULL));
    CHECK(clEnqueueSVMMap(setup->queue, CL_TRUE, CL_MAP_READ, shared, 900, 0, NULL, NULL));
    CHECK(clEnqueueSVMUnmap(setup->queue, shared, 0, NULL, NULL));
    CHECK(clFinish(setup->queue));
    clSVMFree(setup->context, shared);
}

int main(void)
{
    struct setup setup = set_up(0);
    add_kernel(&setup);
    set_step(setup.kernel, setup.buffer, 0x5ec2e7, 1);
    use_buffers(&setup);
    use_image(&setup);
    use_shared_memory(&setup);
    CHECK(clEnqueueNDRangeKernel(setup.queue, setup.kernel, 2, NULL, (size_t[]){32, 1}, NULL, 0,
                                 NULL, NULL));
    CHECK(clEnqueueTask(setup.queue, setup.kernel, 0, NULL, NULL));
    CHECK(clEnqueueBarrierWithWaitList(setup.queue, 0, NULL, NULL));
    CHECK(clFinish(setup.queue));
    return 0;
}
