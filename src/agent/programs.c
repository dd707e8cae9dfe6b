// Programs' sources, and their builds with options, logs and times.
#include "agent/programs.h"

#include "agent/duties.h"
#include "agent/manners.h"
#include "agent/properties.h"
#include "agent/snapshots/builds.h"

#define TEXT_LIMIT_BYTES (TEXT_BYTES_LIMIT - PAGE_BYTES)

typedef void (*build_callback)(cl_program program, void *user_data);

// A build may end in a callback, on any thread, before or after its call returns.
struct build {
    const cl_icd_dispatch *driver;
    const char *step;
    uint64_t start_ticks; // 0 for one that we did not see
    build_callback callback;
    void *user_data;
    atomic_int arrivals; // of the call's return and the callback
    struct build *older;
    char *options;
    size_t device_count;
    cl_device_id devices[DEVICE_LIMIT];
};

static void write_source(struct thread *thread, const struct object *program, struct text source)
{
    if (source.size <= TEXT_LIMIT_BYTES)
        properties_write(thread, program, 0, "source", source);
    else
        thread_write_gap(thread, "a program's source is over the limit of 64 MiB and was not kept",
                         "split the program");
}

static void follow_create(struct call *call)
{
    if (!call->made || strcmp(call->binding->row->label, "source") != 0 || !link_is_live())
        return;
    cl_uint count = (cl_uint)*call_word(call, 1);
    const char *const *strings = (const char *const *)*call_word(call, 2);
    const size_t *lengths = (const size_t *)*call_word(call, 3);
    AUTO_FREE char *source = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&source, &size);
    if (!stream)
        return;
    for (cl_uint index = 0; index < count; index++) {
        size_t limit = lengths && lengths[index] ? lengths[index] : SIZE_MAX / 2;
        fwrite(strings[index], 1, strnlen(strings[index], limit), stream);
    }
    if (fclose(stream) == 0)
        write_source(call->thread, call->made, (struct text){source, size});
}

const struct duty create_program_duty = {.follow_up = follow_create};

static void write_device_build(struct thread *thread, const struct build *build, cl_program program,
                               cl_device_id device, struct record record)
{
    void *get_info = build->driver->clGetProgramBuildInfo;
    cl_build_status status = CL_BUILD_NONE;
    build->driver->clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status,
                                         &status, NULL);
    if (status == CL_BUILD_NONE && !build->start_ticks)
        return;
    AUTO_FREE char *log =
        properties_ask_device_text(get_info, program, device, CL_PROGRAM_BUILD_LOG);
    AUTO_FREE char *old_options =
        build->start_ticks
            ? NULL
            : properties_ask_device_text(get_info, program, device, CL_PROGRAM_BUILD_OPTIONS);
    const char *options = build->options ? build->options : old_options;
    record.value = (uint32_t)status;
    record.texts[0] = text_of(build->step);
    record.texts[1] = text_of(options ? options : "");
    record.texts[2] = (struct text){log ? log : "", log ? strnlen(log, TEXT_LIMIT_BYTES / 2) : 0};
    thread_write(thread, &record);
}

static void write_build(struct thread *thread, struct build *build, cl_program program,
                        unsigned flags, uint64_t end_ticks)
{
    const struct object *object = object_find((uint64_t)program, OBJECT_PROGRAM);
    if (!object || !link_is_live())
        return;
    if (!build->device_count)
        build->device_count =
            properties_program_devices(build->driver, program, build->devices, DEVICE_LIMIT);
    for (size_t index = 0; index < build->device_count; index++) {
        struct build_record words = {
            object_number(object),
            object_number(object_find((uint64_t)build->devices[index], OBJECT_DEVICE)),
            build->start_ticks ? build->start_ticks : link_ticks(), end_ticks};
        write_device_build(thread, build, program, build->devices[index],
                           (struct record){RECORD_BUILD, flags, RECORD_WORDS(words)});
    }
}

void programs_describe_earlier(const struct call *call, const struct object *program)
{
    void *handle = (void *)program->handle;
    AUTO_FREE char *source =
        properties_ask_text(call_driver(call)->clGetProgramInfo, handle, CL_PROGRAM_SOURCE);
    if (source && *source)
        write_source(call->thread, program, text_of(source));
    write_build(call->thread, &(struct build){call_driver(call), "build"}, handle, 0, 0);
    builds_adopt(call, (struct object *)program);
}

// Whichever of the call and the callback comes second writes the build. The callback is first only
// where the program is still inside its call, and so cannot have released the program.
static void on_built(cl_program program, void *user_data)
{
    struct build *build = user_data;
    struct thread *thread = thread_current();
    if (build->arrivals++ == 1 && thread) {
        MIND_MANNERS;
        AS_AGENT(thread);
        write_build(thread, build, program, 0, link_ticks());
    }
    AS_PROGRAM(thread);
    build->callback(program, build->user_data);
}

static struct build *begin_build(const struct call *call)
{
    MIND_MANNERS;
    struct build *build = link_is_live() ? calloc(1, sizeof *build) : NULL;
    if (!build)
        return NULL;
    build->driver = call_driver(call);
    build->step = call->binding->row->label;
    build->start_ticks = call->start_ticks;
    build->callback = (build_callback)call_known(call, KNOWN_CALLBACK, 0);
    build->user_data = (void *)call_known(call, KNOWN_CALLBACK, 1);
    return build;
}

static void perform_build(struct call *call)
{
    call->build = begin_build(call);
    if (call->build && call->build->callback) {
        uint64_t callback_index = (uint64_t)call->plan->known[KNOWN_CALLBACK];
        *call_word(call, callback_index) = (uint64_t)on_built;
        *call_word(call, callback_index + 1) = (uint64_t)call->build;
    }
    call_real(call);
}

// Only a call that got as far as the compiler has arguments that are safe to read.
static bool reached_compiler(cl_int status)
{
    return status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE ||
           status == CL_COMPILE_PROGRAM_FAILURE || status == CL_LINK_PROGRAM_FAILURE ||
           status == CL_INVALID_BUILD_OPTIONS;
}

static void follow_build(struct call *call)
{
    struct build *build = call->build;
    if (build && reached_compiler(call->status)) {
        const char *options = (const char *)call_known(call, KNOWN_OPTIONS, 0);
        const cl_device_id *devices = (const cl_device_id *)call_known(call, KNOWN_OPTIONS, -1);
        cl_uint count = devices ? (cl_uint)call_known(call, KNOWN_OPTIONS, -2) : 0;
        build->options = options ? strdup(options) : NULL;
        for (; build->device_count < LESSER(count, (cl_uint)DEVICE_LIMIT); build->device_count++)
            build->devices[build->device_count] = devices[build->device_count];
        uint64_t program = call->made ? call->result : call_known(call, KNOWN_PROGRAM, 0);
        builds_follow(call, object_find(program, OBJECT_PROGRAM));
        bool is_over = !build->callback || call->status != CL_SUCCESS;
        if (is_over || build->arrivals++ == 1)
            write_build(call->thread, build, (cl_program)program, call_record_flags(call),
                        call->end_ticks);
    }
    // A driver may call back late, or once for each device, so a build with a callback is kept.
    static struct build *_Atomic kept_builds;
    if (build && build->callback) {
        build->older = atomic_exchange(&kept_builds, build);
    } else if (build) {
        free(build->options);
        free(build);
    }
}

const struct duty build_duty = {perform_build, follow_build};
