// Each round makes a buffer, fills it, runs a kernel on it and waits; then it draws.
#include "crowd.h"

#include "api/calls.h"
#include "api/opengl_calls.h"
#include "api/signature.h"
#include "capture/opencl_tables.h"
#include "capture/opengl_tables.h"

#include <CL/cl.h>

#define BUFFER_BYTES 4096
#define WORDS(...)                                                                                 \
    {                                                                                              \
        .bytes = {(uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) }                   \
    }

enum function {
    CREATE = 1,
    SET,
    WRITE,
    LAUNCH,
    POLL,
    WAIT,
    FINISH,
    RELEASE_EVENT,
    RELEASE_BUFFER,
    DRAW,
    ENABLE,
    PUSH,
    POP,
    SWAP,
};

static void add_functions(struct crowd *crowd)
{
    static const char *const names[] = {"clCreateBuffer",
                                        "clSetKernelArg",
                                        "clEnqueueWriteBuffer",
                                        "clEnqueueNDRangeKernel",
                                        "clGetEventInfo",
                                        "clWaitForEvents",
                                        "clFinish",
                                        "clReleaseEvent",
                                        "clReleaseMemObject",
                                        "glDrawArrays",
                                        "glEnable",
                                        "glPushDebugGroup",
                                        "glPopDebugGroup",
                                        "eglSwapBuffers"};
    for (int64_t id = CREATE; id <= SWAP; id++) {
        const char *name = names[id - 1];
        const char *parameters = id < DRAW ? opencl_call_named(name)->parameters
                                           : opengl_texts + opengl_function_named(name)->parameters;
        ADD_ROW(crowd, functions, {id}, TEXT(id < DRAW ? "opencl" : "opengl"), TEXT(name),
                TEXT(parameters));
    }
}

static void add_object(struct crowd *crowd, enum object_kind kind, int64_t number, int64_t parent,
                       const char *name)
{
    ADD_ROW(crowd, objects, {1}, {kind}, {number}, {0}, {0}, {parent}, {kind == OBJECT_QUEUE}, {0},
            {kind == OBJECT_DEVICE ? CL_DEVICE_TYPE_GPU : number * (kind >= OBJECT_GL_CONTEXT)},
            TEXT(name));
}

static void add_property(struct crowd *crowd, enum object_kind kind, int64_t number,
                         const char *name, const char *value)
{
    ADD_ROW(crowd, properties, {1}, {kind}, {number}, {0}, TEXT(name), TEXT(value));
}

static void add_programs(struct crowd *crowd)
{
    int64_t program_count = one_in(crowd, 2000);
    for (int64_t program = 1; program <= program_count; program++) {
        AUTO(buffer_free) struct buffer source = {0};
        for (int64_t kernel = program; kernel <= crowd->kernel_count; kernel += program_count) {
            buffer_format(&source, "kernel void %s(global int *a, int n) { a[n] += %ld; }\n",
                          numbered("kernel", kernel), kernel);
            add_object(crowd, OBJECT_KERNEL, kernel, program, numbered("kernel", kernel));
            add_property(crowd, OBJECT_KERNEL, kernel, "CL_KERNEL_WORK_GROUP_SIZE", "256");
        }
        add_object(crowd, OBJECT_PROGRAM, program, 1, "source");
        add_property(crowd, OBJECT_PROGRAM, program, "source", buffer_text(&source));
        add_property(crowd, OBJECT_PROGRAM, program, HEADER_PROPERTY "a.h", "#define A 1\n");
        ADD_ROW(crowd, builds, {1}, {program}, {1}, {0}, TEXT("build"), {program}, {1},
                {CL_BUILD_SUCCESS}, TEXT("-DN=1"), TEXT("a warning\n"));
    }
}

static void add_objects(struct crowd *crowd)
{
    ADD_ROW(crowd, processes, {1}, {CROWD_PID}, [PROCESS_NAME] = TEXT("crowd"));
    add_object(crowd, OBJECT_DEVICE, 1, 0, "gfx1100");
    add_property(crowd, OBJECT_DEVICE, 1, "CL_DEVICE_MAX_COMPUTE_UNITS", "48");
    add_object(crowd, OBJECT_CONTEXT, 1, 1, "");
    add_object(crowd, OBJECT_GL_CONTEXT, 1, 0, "a renderer");
    for (int64_t queue = 1; queue <= one_in(crowd, 1000); queue++)
        add_object(crowd, OBJECT_QUEUE, queue, 1, "");
    for (int64_t texture = 1; texture <= one_in(crowd, 20); texture++) {
        add_object(crowd, OBJECT_TEXTURE, texture, 1, "");
        add_property(crowd, OBJECT_TEXTURE, texture, "storage", "1024 3553 32856 16 16 1 1 1");
    }
    for (int64_t shader = 1; shader <= one_in(crowd, 200); shader++) {
        add_object(crowd, OBJECT_SHADER, shader, 1, "");
        add_property(crowd, OBJECT_SHADER, shader, "source", "void main() {}\n");
    }
    add_programs(crowd);
}

// A round's calls start a microsecond apart, in the order of their functions.
static int64_t start_of(int64_t round, enum function function)
{
    return round * ROUND_NS + function * 1000 + (function > WAIT ? 70000 : 0);
}

static int64_t add_call(struct crowd *crowd, int64_t round, enum function function,
                        union stored_value arguments)
{
    ADD_ROW(crowd, calls, {++crowd->call_count}, {1}, {thread_of(crowd, round)}, {function},
            {start_of(round, function)}, {function == WAIT ? 70000 : 400 + round % 97},
            {function == POLL && round % 64 == 0 ? CL_INVALID_VALUE : 0},
            {scatter(round, crowd->round_count)}, arguments);
    return crowd->call_count;
}

#define ADD_CALL(function, ...)                                                                    \
    add_call(crowd, round, function, (union stored_value)WORDS(__VA_ARGS__))

// Its event has the number of its serial.
static void add_command(struct crowd *crowd, int64_t round, enum function function, int64_t queue,
                        int64_t kernel)
{
    int64_t serial = 2 * round - !kernel;
    int64_t start_ns = start_of(round, function);
    uint64_t shape[] = {1024 << round % 3, 64, 0};
    ADD_ROW(crowd, objects, {1}, {OBJECT_EVENT}, {serial}, {start_ns}, {crowd->call_count});
    ADD_ROW(crowd, commands, {1}, {serial}, {crowd->call_count}, {thread_of(crowd, round)},
            {function}, {start_ns}, {400}, {kernel ? KIND_KERNEL : KIND_WRITE}, {queue}, {kernel},
            {0}, {kernel ? 0 : round}, {kernel ? NULL_INTEGER : BUFFER_BYTES}, {false}, {serial},
            {.bytes = {shape, kernel ? sizeof shape : 0}}, {kernel ? NULL_INTEGER : round % 1000},
            {.bytes = {&(int64_t){serial - 1}, kernel ? sizeof serial : 0}});
    ADD_ROW(crowd, timings, {1}, {serial}, [TIMING_QUEUED] = {start_ns + 200}, {100},
            {kernel ? 15700 : 1000}, {kernel ? 40000 : 5000 + round % 89});
}

static void add_release(struct crowd *crowd, int64_t round, enum function function, int64_t number)
{
    ADD_ROW(crowd, releases, {1}, {function == RELEASE_EVENT ? OBJECT_EVENT : OBJECT_MEMORY},
            {number}, {start_of(round, function)}, {ADD_CALL(function, number)});
}

static void add_computing(struct crowd *crowd, int64_t round)
{
    int64_t queue = round % one_in(crowd, 1000) + 1;
    int64_t kernel = scatter(round, crowd->kernel_count);
    ADD_ROW(crowd, objects, {1}, {OBJECT_MEMORY}, {round}, {start_of(round, CREATE)},
            {ADD_CALL(CREATE, 1, CL_MEM_READ_WRITE, BUFFER_BYTES, 0, round)}, {1}, {0},
            {BUFFER_BYTES}, {CL_MEM_READ_WRITE}, TEXT("Buffer"));
    ADD_CALL(SET, kernel, 0, 8, VALUE_MEMORY, round);
    ADD_CALL(WRITE, queue, round, false, 0, BUFFER_BYTES, 0x7000, 0, LIST_NULL, 2 * round - 1);
    add_command(crowd, round, WRITE, queue, 0);
    ADD_CALL(LAUNCH, queue, kernel, 1, LIST_NULL, 1, 1024, 1, 64, 1, 1, 2 * round - 1, 2 * round);
    add_command(crowd, round, LAUNCH, queue, kernel);
    ADD_CALL(POLL, 2 * round, CL_EVENT_COMMAND_EXECUTION_STATUS, 4, true);
    ADD_CALL(WAIT, 1, 1, 2 * round);
    ADD_CALL(FINISH, queue);
    add_release(crowd, round, RELEASE_EVENT, 2 * round);
    if (round % 4)
        add_release(crowd, round, RELEASE_BUFFER, round);
}

static void add_work(struct crowd *crowd, int64_t round, enum function function,
                     enum work_kind kind)
{
    ADD_ROW(crowd, work, {1}, {1}, {kind == WORK_DRAW ? round : 0}, {kind},
            {ADD_CALL(function, 4, 0, 300)}, {thread_of(crowd, round)}, {function},
            {start_of(round, function)}, {400}, {4}, {300}, {1}, {2}, {1},
            TEXT(kind == WORK_PUSH_GROUP ? numbered("group", round / 20) : ""));
}

static void add_drawing(struct crowd *crowd, int64_t round)
{
    add_work(crowd, round, DRAW, WORK_DRAW);
    ADD_ROW(crowd, work_times, {1}, {1}, {round}, {start_of(round, DRAW) + 500}, {3000});
    ADD_CALL(ENABLE, 0xb71, round % 2);
    if (round % 4 == 1)
        add_work(crowd, round, PUSH, WORK_PUSH_GROUP);
    if (round % 4 == 3)
        add_work(crowd, round, POP, WORK_POP_GROUP);
    if (round % 4 == 0)
        add_work(crowd, round, SWAP, WORK_SWAP);
}

void crowd_add_calls(struct crowd *crowd)
{
    add_functions(crowd);
    add_objects(crowd);
    for (int64_t round = 1; round <= crowd->round_count; round++) {
        add_computing(crowd, round);
        add_drawing(crowd, round);
        if (round % 8 == 0)
            ADD_ROW(crowd, stalls, {1}, {thread_of(crowd, round)}, {round * ROUND_NS}, {500});
    }
}
