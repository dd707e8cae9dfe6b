// Dispatches that are hard to save, one scene each. Every scene prints what it computed.
#include "../opencl/support.h"

#include <semaphore.h>

#define SET(kernel, index, value) CHECK(clSetKernelArg(kernel, index, sizeof(value), &(value)))
#define ADD_SOURCE                                                                                 \
    "kernel void add(global uint *out, global const uint *in, uint amount) {\n"                    \
    "    out[get_global_id(0)] = in[get_global_id(0)] + amount;\n"                                 \
    "}\n"

static struct setup setup;
static cl_uint ramp[4 * ITEM_COUNT];
static char **words;

static cl_program program_of(const char *source)
{
    return MADE(clCreateProgramWithSource(setup.context, 1, &source, NULL, &status));
}

static cl_kernel kernel_of(const char *source, const char *name, const char *options)
{
    cl_program program = program_of(source);
    CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return MADE(clCreateKernel(program, name, &status));
}

static cl_mem buffer_of(cl_mem_flags flags, size_t size)
{
    return MADE(clCreateBuffer(setup.context, flags, size,
                               flags & CL_MEM_COPY_HOST_PTR ? ramp : NULL, &status));
}

static void set_add(cl_kernel kernel, cl_mem out, cl_mem in, cl_uint amount)
{
    SET(kernel, 0, out);
    SET(kernel, 1, in);
    SET(kernel, 2, amount);
}

static cl_kernel add_in_place(void)
{
    cl_kernel kernel = kernel_of(ADD_SOURCE, "add", NULL);
    set_add(kernel, setup.buffer, setup.buffer, 1);
    return kernel;
}

static void run(cl_kernel kernel)
{
    enqueue_step(setup.queue, kernel, NULL, NULL);
}

static void show(cl_mem buffer)
{
    cl_uint values[4];
    CHECK(clFinish(setup.queue));
    CHECK(
        clEnqueueReadBuffer(setup.queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    printf("%u %u %u %u\n", values[0], values[1], values[2], values[3]);
}

static void loop(void)
{
    cl_kernel kernel = add_in_place();
    printf("%d\n", clEnqueueNDRangeKernel(setup.queue, kernel, 1, NULL, &(size_t){ITEM_COUNT},
                                          &(size_t){1 << 30}, 0, NULL, NULL));
    for (int turn = 0; turn < 20; turn++)
        run(kernel);
    CHECK(clEnqueueNDRangeKernel(setup.queue, kernel, 1, NULL, &(size_t){8}, NULL, 0, NULL, NULL));
    add_kernel(&setup);
    run(setup.kernel);
    show(setup.buffer);
}

static cl_mem part_of(cl_mem buffer, size_t first, size_t count)
{
    cl_buffer_region region = {first * sizeof(cl_uint), count * sizeof(cl_uint)};
    return MADE(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
}

static void views(void)
{
    cl_kernel kernel = kernel_of(ADD_SOURCE, "add", NULL);
    cl_mem whole = buffer_of(CL_MEM_COPY_HOST_PTR, sizeof ramp);
    set_add(kernel, part_of(whole, 0, 1024), part_of(whole, 3072, 1024), 1);
    run(kernel);
    set_add(kernel, part_of(whole, 2048, 1536), part_of(whole, 1024, 1536), 2);
    run(kernel);
    show(whole);
}

static void hidden(void)
{
    cl_kernel kernel = kernel_of(ADD_SOURCE, "add", NULL);
    cl_mem in = buffer_of(CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, BUFFER_BYTES);
    cl_mem out = buffer_of(CL_MEM_HOST_WRITE_ONLY, BUFFER_BYTES);
    set_add(kernel, out, in, 5);
    run(kernel);
    set_add(kernel, setup.buffer, out, 5);
    run(kernel);
    cl_mem filled = buffer_of(0, BUFFER_BYTES);
    CHECK(
        clEnqueueFillBuffer(setup.queue, filled, &(cl_uint){9}, 4, 0, BUFFER_BYTES, 0, NULL, NULL));
    set_add(kernel, out, filled, 5);
    run(kernel);
    show(setup.buffer);
}

static void images(void)
{
    cl_kernel kernel = kernel_of(
        "kernel void shift(write_only image2d_t out, read_only image2d_t in, sampler_t sampler,\n"
        "                  global uint *copy) {\n"
        "    int2 at = (int2)(get_global_id(0) % 32, get_global_id(0) / 32);\n"
        "    uint4 pixel = read_imageui(in, sampler, at - (int2)(1, 0));\n"
        "    write_imageui(out, at, pixel);\n"
        "    copy[get_global_id(0)] = pixel.y;\n"
        "}\n",
        "shift", NULL);
    cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT32};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 32, 32};
    cl_mem out =
        MADE(clCreateImage(setup.context, CL_MEM_WRITE_ONLY, &format, &shape, NULL, &status));
    cl_mem in = MADE(clCreateImage(setup.context, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS,
                                   &format, &shape, ramp, &status));
    cl_sampler sampler = MADE(clCreateSampler(setup.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE,
                                              CL_FILTER_NEAREST, &status));
    SET(kernel, 0, out);
    SET(kernel, 1, in);
    SET(kernel, 2, sampler);
    SET(kernel, 3, setup.buffer);
    run(kernel);
    show(setup.buffer);
}

static void shared(void)
{
    cl_kernel kernel = kernel_of("kernel void follow(global uint *out, global ulong *links) {\n"
                                 "    global uint *in = (global uint *)links[0];\n"
                                 "    out[get_global_id(0)] = in[get_global_id(0)];\n"
                                 "}\n",
                                 "follow", NULL);
    cl_uint *out = clSVMAlloc(setup.context, CL_MEM_READ_WRITE, sizeof ramp, 0);
    cl_uint *in = clSVMAlloc(setup.context, CL_MEM_READ_WRITE, sizeof ramp, 0);
    void *links = clSVMAlloc(setup.context, CL_MEM_READ_WRITE, sizeof in, 0);
    CHECK(clEnqueueSVMMemcpy(setup.queue, CL_TRUE, in, ramp, sizeof ramp, 0, NULL, NULL));
    CHECK(clEnqueueSVMMemcpy(setup.queue, CL_TRUE, out, ramp, sizeof ramp, 0, NULL, NULL));
    CHECK(clEnqueueSVMMemcpy(setup.queue, CL_TRUE, links, &(void *){in + 100}, 8, 0, NULL, NULL));
    CHECK(clSetKernelArgSVMPointer(kernel, 0, out + 2));
    CHECK(clSetKernelArgSVMPointer(kernel, 1, links));
    CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof in, &in));
    run(kernel);
    CHECK(clEnqueueSVMMemcpy(setup.queue, CL_TRUE, ramp, out, 16, 0, NULL, NULL));
    printf("%u %u %u %u\n", ramp[0], ramp[1], ramp[2], ramp[3]);
}

static void linked(void)
{
    cl_program header = program_of("uint bump(uint value);\n");
    cl_program parts[] = {
        program_of("uint bump(uint value) { return value + STEP; }\n"),
        program_of("#include \"bump.h\"\nkernel void joined(global uint *data) {\n"
                   "    data[get_global_id(0)] = bump(1);\n}\n")};
    CHECK(clCompileProgram(parts[0], 0, NULL, "-DSTEP=6", 0, NULL, NULL, NULL, NULL));
    CHECK(clCompileProgram(parts[1], 0, NULL, NULL, 1, &header, &(const char *){"bump.h"}, NULL,
                           NULL));
    cl_program program =
        MADE(clLinkProgram(setup.context, 0, NULL, NULL, 2, parts, NULL, NULL, &status));
    CHECK(clReleaseProgram(parts[0]));
    cl_kernel kernel = MADE(clCreateKernel(program, "joined", &status));
    SET(kernel, 0, setup.buffer);
    run(kernel);
    show(setup.buffer);
}

// The input is written only after the dispatches have been enqueued.
static void gated(void)
{
    cl_kernel kernel = add_in_place();
    cl_event gate = MADE(clCreateUserEvent(setup.context, &status));
    cl_event done;
    enqueue_step(setup.queue, kernel, gate, NULL);
    enqueue_step(setup.queue, kernel, NULL, &done);
    cl_command_queue other = MADE(clCreateCommandQueue(setup.context, setup.device, 0, &status));
    CHECK(clEnqueueWriteBuffer(other, setup.buffer, CL_TRUE, 0, BUFFER_BYTES, ramp, 0, NULL, NULL));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    show(setup.buffer);
}

// One queue, and a dispatch with an event that stands until the test lets it go.
static void held_up(void)
{
    checkpoint("ready");
    cl_event gate = MADE(clCreateUserEvent(setup.context, &status));
    cl_event done;
    enqueue_step(setup.queue, add_in_place(), gate, &done);
    checkpoint("ready");
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clWaitForEvents(1, &done));
    CHECK(clEnqueueWriteBuffer(setup.queue, setup.buffer, CL_TRUE, 0, 16, ramp, 0, NULL, NULL));
    show(setup.buffer);
}

static void never_opened(void)
{
    enqueue_step(setup.queue, add_in_place(), MADE(clCreateUserEvent(setup.context, &status)),
                 NULL);
}

// The second dispatch must finish while the first still waits.
static void unordered(void)
{
    setup.queue = MADE(clCreateCommandQueue(setup.context, setup.device,
                                            CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status));
    cl_kernel kernel = add_in_place();
    cl_event gate = MADE(clCreateUserEvent(setup.context, &status));
    cl_event done;
    enqueue_step(setup.queue, kernel, gate, NULL);
    set_add(kernel, setup.buffer, setup.buffer, 10);
    enqueue_step(setup.queue, kernel, NULL, &done);
    CHECK(clWaitForEvents(1, &done));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    show(setup.buffer);
}

static sem_t enqueued;

static void enqueue_in_callback(cl_event event, cl_int status, void *kernel)
{
    (void)event;
    CHECK(status);
    run(kernel);
    sem_post(&enqueued);
}

static void from_callback(void)
{
    cl_kernel kernel = add_in_place();
    cl_event gate = MADE(clCreateUserEvent(setup.context, &status));
    cl_event done;
    sem_init(&enqueued, 0, 0);
    enqueue_step(setup.queue, kernel, gate, &done);
    CHECK(clSetEventCallback(done, CL_COMPLETE, enqueue_in_callback, kernel));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFlush(setup.queue));
    sem_wait(&enqueued);
    show(setup.buffer);
}

static sem_t entered, allowed;

static void wait_in_callback(cl_event event, cl_int status, void *data)
{
    (void)event;
    (void)data;
    CHECK(status);
    sem_post(&entered);
    sem_wait(&allowed);
}

// As a callback does that wants a lock which the enqueuing thread holds. PoCL starts no later
// command until it returns. With a second queue, a result cannot be read later.
static void behind_callback(void)
{
    cl_kernel kernel = add_in_place();
    MADE(clCreateCommandQueue(setup.context, setup.device, 0, &status));
    sem_init(&entered, 0, 0);
    sem_init(&allowed, 0, 0);
    for (int turn = 0; turn < 5; turn++) {
        cl_event gate = MADE(clCreateUserEvent(setup.context, &status));
        cl_event written;
        CHECK(clEnqueueWriteBuffer(setup.queue, setup.buffer, CL_FALSE, 0, 16, ramp + turn, 1,
                                   &gate, &written));
        CHECK(clEnqueueMarkerWithWaitList(setup.queue, 0, NULL, NULL));
        CHECK(clSetEventCallback(written, CL_COMPLETE, wait_in_callback, NULL));
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
        CHECK(clFlush(setup.queue));
        sem_wait(&entered);
        enqueue_step(setup.queue, kernel, NULL, &(cl_event){0});
        sem_post(&allowed);
        CHECK(clFinish(setup.queue));
    }
    show(setup.buffer);
}

static void binary(void)
{
    cl_program program = program_of(ADD_SOURCE "kernel void sibling(global uint *data) {}\n");
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    size_t size;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *bytes = malloc(size);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
    program = MADE(clCreateProgramWithBinary(setup.context, 1, &setup.device, &size,
                                             (const unsigned char **)&bytes, NULL, &status));
    free(bytes);
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = MADE(clCreateKernel(program, "add", &status));
    set_add(kernel, setup.buffer, setup.buffer, 3);
    run(kernel);
    show(setup.buffer);
}

// Takes the source of a kernel `given(global uint *)`, and its options.
static void given(void)
{
    cl_kernel kernel = kernel_of(words[0], "given", words[1]);
    SET(kernel, 0, setup.buffer);
    run(kernel);
    show(setup.buffer);
}

// Takes the size of each of its two buffers in MiB.
static void large(void)
{
    size_t size = (size_t)atol(words[0]) << 20;
    cl_kernel kernel = kernel_of("kernel void square(global uint *out, global uint *in) {\n"
                                 "    uint id = get_global_id(0);\n"
                                 "    in[id] = id * id;\n    out[id] = id * id;\n}\n",
                                 "square", NULL);
    cl_mem buffers[] = {buffer_of(0, size), buffer_of(0, size)};
    SET(kernel, 0, buffers[0]);
    SET(kernel, 1, buffers[1]);
    for (int turn = 0; turn < 4; turn++)
        CHECK(clEnqueueNDRangeKernel(setup.queue, kernel, 1, NULL, &(size_t){size / 4}, NULL, 0,
                                     NULL, NULL));
    show(buffers[0]);
}

static void attached(void)
{
    cl_kernel kernel = add_in_place();
    run(kernel);
    show(setup.buffer);
    checkpoint("ready");
    run(kernel);
    set_add(kernel, setup.buffer, setup.buffer, 5);
    run(kernel);
    show(setup.buffer);
}

int main(int argc, char **argv)
{
    // clang-format off
#define SCENE(name) {#name, name}
    static const struct { const char *name; void (*play)(void); } scenes[] = {
        SCENE(loop), SCENE(views), SCENE(hidden), SCENE(images), SCENE(shared), SCENE(linked),
        SCENE(gated), SCENE(never_opened), SCENE(unordered), SCENE(from_callback), SCENE(binary),
        SCENE(given), SCENE(large), SCENE(attached), SCENE(held_up), SCENE(behind_callback)};
    // clang-format on
    for (cl_uint index = 0; index < 4 * ITEM_COUNT; index++)
        ramp[index] = index;
    setup = set_up(0);
    words = argv + 2;
    for (size_t index = 0; argc > 1 && index < sizeof scenes / sizeof *scenes; index++)
        if (strcmp(argv[1], scenes[index].name) == 0)
            scenes[index].play();
    return 0;
}
