#include "replayed.h"

#include "replay/replay.h"

static struct buffer report;

// The program that loads this library is not beside the worker.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name
bool __wrap_file_find_companion(UNUSED const char *name, char **path, struct error *error)
{
    const char *worker = getenv("REPLAYED_WORKER");
    *path = worker ? memory_copy_text(worker) : NULL;
    return worker || fail(error, "REPLAYED_WORKER is not set");
}

const char *replayed_report(void)
{
    return buffer_text(&report);
}

static void add_arguments(struct snapshot *snapshot, cl_kernel kernel)
{
    for (size_t index = 0; index < kernel->argument_count; index++) {
        struct snapshot_argument *argument =
            array_push(&snapshot->arguments, kernel->arguments[index]);
        cl_mem memory = kernel->memories[index];
        if (argument->kind != SNAPSHOT_BUFFER && argument->kind != SNAPSHOT_IMAGE)
            continue;
        while (argument->memory < snapshot->memories.count &&
               snapshot->memories.items[argument->memory].before != memory->contents)
            argument->memory++;
        if (argument->memory == snapshot->memories.count)
            array_push(&snapshot->memories,
                       (struct snapshot_memory){
                           .name = "Buffer",
                           .size_bytes = argument->size_bytes,
                           .holes = {{{0, memory->is_written ? 0 : argument->size_bytes}}},
                           .before = memory->contents});
        memory->is_written = true;
    }
}

static struct snapshot_runs *runs_of(cl_kernel kernel)
{
    FOR_EACH (runs, &kernel->program->runs)
        if (strcmp(runs->kernel, kernel->name) == 0)
            return runs;
    return array_push(&kernel->program->runs,
                      (struct snapshot_runs){memory_copy_text(kernel->name)});
}

static bool replay(struct snapshot *snapshot, struct error *error)
{
    static struct replayer replayer;
    struct replay_settings settings = {
        .purpose = getenv("REPLAYED_CHECKS") ? REPLAY_CHECK : REPLAY_COUNT,
        .machine = {snapshot->device.wave_size, 32, 32, 4},
        .counts_every_group = true,
        .returns_contents = true,
    };
    AUTO(replay_result_free) struct replay_result result = {0};
    if (!replayer_run(&replayer, snapshot, &settings, &result, error))
        return false;
    const uint8_t *contents = result.contents;
    FOR_EACH (memory, &snapshot->memories) {
        memcpy((uint8_t *)memory->before, contents, memory->size_bytes);
        contents += memory->size_bytes;
    }
    buffer_append_text(&report, result.printed);
    FOR_EACH (finding, &result.findings)
        buffer_format(&report, "finding: %s at %s:%ld: %s\n", finding->rule,
                      finding->actor.place.file, finding->actor.place.line, finding->message);
    return true;
}

cl_int clEnqueueNDRangeKernel(UNUSED cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              UNUSED cl_uint wait_count, UNUSED const cl_event *waits,
                              cl_event *event)
{
    struct snapshot snapshot = {
        .dispatch = 1,
        .kernel = kernel->name,
        .program = "Program",
        .dimensions = dimensions,
        .device = replayed_device(),
        .units = {kernel->program->units.items, kernel->program->units.count},
        .program_identity = (uintptr_t)kernel->program,
        .earlier_runs = {kernel->program->runs.items, kernel->program->runs.count},
    };
    for (cl_uint axis = 0; axis < 3; axis++) {
        snapshot.global_offset[axis] = offset && axis < dimensions ? offset[axis] : 0;
        snapshot.global_size[axis] = axis < dimensions ? global[axis] : 1;
        snapshot.local_size[axis] = !local ? 0 : axis < dimensions ? local[axis] : 1;
    }
    add_arguments(&snapshot, kernel);
    buffer_truncate(&report, 0);
    struct error error;
    bool has_run = replay(&snapshot, &error);
    runs_of(kernel)->count++;
    if (!has_run)
        buffer_format(&report, "%s\n", error.message);
    fputs(buffer_text(&report), stderr);
    array_free(&snapshot.arguments);
    array_free(&snapshot.memories);
    if (event)
        *event = replayed_handle();
    return has_run ? CL_SUCCESS : CL_INVALID_PROGRAM_EXECUTABLE;
}
