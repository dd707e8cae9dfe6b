// scene FILE CALLS STACKS [WEIGHT_NS]: writes a capture in which every figure is known.
//
// Call n, from 1, starts at n us and lasts 400 ns. Every fourth enqueues a kernel that runs from
// 0.5 us after its start for 2 us, or 3 us if it is an eighth. One more call, from 0.5 us on,
// never returns. Stack s, from 0, is main and then a function for each of five decimal digits
// of s, the lowest outermost; it has one sample. The power is 10 W, and 90 W for one reading.
#include "api/kinds.h"
#include "capture/cpu_tables.h"
#include "capture/opencl_tables.h"
#include "capture/run_tables.h"
#include "capture/sensor_tables.h"

#include <fcntl.h>

#define PID 70
#define MARKUP "<img src=x onerror=alert(1)>"
#define STACK_DIGITS 5

static void add_objects(struct capture_writer *writer)
{
    static const char *const functions[] = {"clEnqueueNDRangeKernel", "clSetKernelArg", "clFlush",
                                            "clFinish", MARKUP};
    for (int64_t id = 1; id <= (int64_t)LENGTH(functions); id++)
        CAPTURE_APPEND(writer, &functions_table, {id}, {STORED_TEXT("opencl")},
                       {STORED_TEXT(functions[id - 1])});
    CAPTURE_APPEND(writer, &processes_table, {1}, {PID}, [PROCESS_NAME] = {STORED_TEXT("scene")});
    CAPTURE_APPEND(writer, &objects_table, {1}, {OBJECT_DEVICE},
                   {1}, [OBJECT_NAME] = {STORED_TEXT(MARKUP)});
    CAPTURE_APPEND(writer, &objects_table, {1}, {OBJECT_QUEUE}, {1}, [OBJECT_RELATED] = {1});
    CAPTURE_APPEND(writer, &objects_table, {1}, {OBJECT_KERNEL},
                   {1}, [OBJECT_NAME] = {STORED_TEXT("=step")});
    capture_add_thread_name(writer, 0, PID, PID, MARKUP);
    capture_add_fact(writer, "command", "scene %s", MARKUP);
}

static void add_calls(struct capture_writer *writer, int64_t count)
{
    for (int64_t id = 1; id <= count; id++) {
        int64_t start_ns = id * 1000;
        CAPTURE_APPEND(writer, &calls_table, {id}, {1}, {PID}, {id % 4 + 1}, {start_ns}, {400});
        if (id % 4)
            continue;
        CAPTURE_APPEND(writer, &commands_table, {1}, {id / 4}, {id}, {PID}, {1}, {start_ns}, {400},
                       {KIND_KERNEL}, {1}, {1}, [COMMAND_BYTES] = {NULL_INTEGER});
        CAPTURE_APPEND(writer, &timings_table, {1}, {id / 4}, [TIMING_QUEUED] = {start_ns + 200},
                       {100}, {200}, {id % 8 ? 2000 : 3000});
    }
    CAPTURE_APPEND(writer, &calls_table, {count + 1}, {1}, {PID}, {5}, {500}, {NULL_INTEGER});
}

// Frames and functions share their ids: digit d is d + 1, and main is 11.
static void add_functions(struct capture_writer *writer)
{
    CAPTURE_APPEND(writer, &modules_table, {1}, {STORED_TEXT("/scene")});
    for (int64_t id = 1; id <= 11; id++) {
        char name[16] = "main";
        if (id < 11)
            snprintf(name, sizeof name, "digit_%d", (int)id - 1);
        CAPTURE_APPEND(writer, &code_functions_table, {id}, {1}, {STORED_TEXT(name)});
        CAPTURE_APPEND(writer, &frames_table, {id}, {1}, {id});
        CAPTURE_APPEND(writer, &frame_symbols_table, {id}, {id});
    }
}

static void add_samples(struct capture_writer *writer, int64_t count, int64_t weight_ns,
                        int64_t end_ns)
{
    CAPTURE_APPEND(writer, &cpu_events_table, {1}, {STORED_TEXT("cpu-clock")}, {STORED_TEXT("ns")},
                   {weight_ns}, {true});
    int64_t node = 1;
    CAPTURE_APPEND(writer, &stack_nodes_table, {node}, {0}, {11}, {STACK_COMPLETE});
    for (int64_t stack = 0; stack < count; stack++) {
        for (int64_t level = 0, rest = stack; level < STACK_DIGITS; level++, rest /= 10, node++)
            CAPTURE_APPEND(writer, &stack_nodes_table, {node + 1}, {level ? node : 1},
                           {rest % 10 + 1}, {STACK_COMPLETE});
        CAPTURE_APPEND(writer, &samples_table, {end_ns * (stack + 1) / count}, {PID}, {PID}, {0},
                       {1}, {weight_ns}, {node}, {NULL_INTEGER}, {NULL_INTEGER}, {NULL_INTEGER},
                       {NULL_INTEGER});
    }
}

static void add_readings(struct capture_writer *writer, int64_t end_ns)
{
    CAPTURE_APPEND(writer, &sensors_table, {1}, {STORED_TEXT("gpu0")}, {STORED_TEXT("power")},
                   {STORED_TEXT(UNIT_WATTS)});
    for (int64_t step = 0; step <= 1000; step++)
        CAPTURE_APPEND(writer, &readings_table, {end_ns * step / 1000}, {1},
                       {.real = step == 333 ? 90 : 10});
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    int64_t call_count = strtoll(argv[2], NULL, 10);
    int64_t end_ns = (call_count + 4) * 1000;
    AUTO_CLOSE int fd = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0600);
    AUTO(capture_writer_free_at_exit) struct capture_writer *writer = capture_writer_new(fd, "");
    add_objects(writer);
    add_calls(writer, call_count);
    add_functions(writer);
    add_samples(writer, strtoll(argv[3], NULL, 10), argv[4] ? strtoll(argv[4], NULL, 10) : 100,
                end_ns);
    add_readings(writer, end_ns);
    CAPTURE_APPEND(writer, &anchors_table, {end_ns});
    return !capture_writer_finish(writer, &(struct error){0});
}
