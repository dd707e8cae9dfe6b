// Traces OpenCL calls and markers through the agent.
#include "record/source.h"

#include "base/file.h"
#include "base/memory.h"
#include "capture/run_tables.h"
#include "protocol/records.h"
#include "record/attach/attach.h"
#include "record/launch.h"
#include "record/snapshots/desk.h"
#include "record/trace/debugger_link.h"
#include "record/trace/executable.h"
#include "record/trace/listener.h"

#include <glob.h>
#include <libgen.h>

#define AGENT_FILE "libhetscope-agent.so"

struct opencl_state {
    struct trace trace;
    struct recorder_address address;
    char *agent_path;
    struct drains *drains;
    struct agents *agents;
    struct listener *listener;
    struct attacher attacher;
    struct debugger_link debugger;
    bool expects_calls; // so that it is worth saying if there were none
};

static uint32_t link_options(const struct record_settings *settings, bool counts_ticks)
{
    return (settings->opencl.is_off ? LINK_SKIPS_OPENCL : 0) |
           (settings->opencl.skips_device_times ? LINK_SKIPS_DEVICE_TIMES : 0) |
           (settings->opencl.keeps_argument_values || settings->snapshots.keeps_contents
                ? LINK_KEEPS_VALUES
                : 0) |
           (settings->opencl.keeps_stacks ? LINK_KEEPS_STACKS : 0) |
           (settings->opencl.hashes_transfers ? LINK_HASHES_TRANSFERS : 0) |
           (settings->snapshots.tracks_objects ? LINK_TRACKS_OBJECTS : 0) |
           (snapshot_options_take_any(&settings->snapshots)
                ? LINK_TRACKS_OBJECTS | LINK_TAKES_SNAPSHOTS
                : 0) |
           (settings->debugger_fd ? LINK_DEBUGGED | LINK_TRACKS_OBJECTS : 0) |
           (settings->traces_opengl ? LINK_TRACES_OPENGL : 0) |
           (counts_ticks ? LINK_COUNTS_TICKS : 0);
}

static void add_to_list(struct recording *recording, const char *variable, const char *item)
{
    const char *list = getenv(variable);
    bool has_items = list && *list;
    array_push(&recording->environment, memory_format("%s=%s%s%s", variable, has_items ? list : "",
                                                      has_items ? ":" : "", item));
}

// From their second run on, these libraries load binaries, which cannot be replayed. A profile
// keeps the caches, since the time of building is a part of what it measures.
static void turn_off_kernel_caches(struct recording *recording)
{
    static const char *const settings[][2] = {{"OPENCV_OPENCL_CACHE_ENABLE", "0"},
                                              {"PYOPENCL_NO_CACHE", "1"}};
    if (!recording->settings->debugger_fd && !recording->settings->snapshots.on_held)
        return;
    for (size_t index = 0; index < LENGTH(settings); index++)
        if (!getenv(settings[index][0]))
            add_to_list(recording, settings[index][0], settings[index][1]);
}

static bool preload_agent(struct opencl_state *state, struct error *error)
{
    struct recording *recording = state->trace.recording;
    if (strpbrk(state->agent_path, ":;$"))
        return fail_with_remedy(error, "move hetscope to a folder without : ; or $ in its path",
                                "the dynamic linker cannot preload %s", state->agent_path);
    // LD_PRELOAD splits at spaces, and the search path does not.
    AUTO_FREE char *folder =
        strchr(state->agent_path, ' ') ? memory_copy_text(state->agent_path) : NULL;
    if (folder)
        add_to_list(recording, "LD_LIBRARY_PATH", dirname(folder));
    turn_off_kernel_caches(recording);
    add_to_list(recording, "LD_PRELOAD", folder ? AGENT_FILE : state->agent_path);
    array_push(&recording->environment,
               memory_format(ADDRESS_VARIABLE "=%s:%s:%x", state->address.socket_name,
                             state->address.token, state->address.options));
    return true;
}

static bool prepare_launch(struct opencl_state *state, struct error *error)
{
    struct recording *recording = state->trace.recording;
    const char *name = recording->settings->command[0];
    AUTO_FREE char *path = NULL;
    struct error obstacle;
    if (!launch_find_program(name, &path, &(int){0}, error))
        return false;
    if (executable_takes_agent(path, name, true, &obstacle))
        return preload_agent(state, error);
    if (!recording->settings->opencl.is_off || recording->settings->traces_opengl)
        recording_warn(recording, "opencl", obstacle.message, obstacle.remedy);
    state->trace.has_gap = true;
    // A static program may be a wrapper that starts others; the rest would print a complaint.
    return obstacle.code != ERROR_STATIC_PROGRAM || preload_agent(state, error);
}

static bool prepare(struct recording *recording, void **out, struct error *error)
{
    // A running process is entered only for the sake of its calls.
    const struct record_settings *settings = recording->settings;
    if (!settings->command &&
        ((settings->opencl.is_off && !settings->traces_opengl) || !settings->pid))
        return true;
    struct opencl_state *state = *out = NEW(struct opencl_state);
    struct trace *trace = &state->trace;
    trace->recording = recording;
    trace->clock = tick_clock_make(ticks_are_steady(), recording->origin_ns);
    pthread_mutex_init(&trace->lock, NULL);
    state->address.options = link_options(recording->settings, trace->clock.counts_ticks);
    if (!file_find_companion(AGENT_FILE, &state->agent_path, error) ||
        !listener_choose_address(&state->address, error))
        return false;
    if (recording->settings->opencl.skips_device_times)
        capture_add_fact(recording->writer, "device_times", "off");
    state->drains = drains_new(trace);
    state->agents = agents_new(trace, state->drains, &state->address);
    return !recording->settings->command || prepare_launch(state, error);
}

static bool attach(struct opencl_state *state, struct error *error)
{
    struct recording *recording = state->trace.recording;
    state->attacher = (struct attacher){recording, state->agent_path, &state->address,
                                        state->agents, state->listener};
    bool is_attached = attach_process(&state->attacher, recording->pid, error);
    attach_newcomers(&state->attacher);
    if (is_attached)
        return true;
    // Where only the injection is impossible, the other sources go on.
    if (recording->settings->cpu.is_off && !recording->settings->has_children)
        return false;
    state->trace.has_gap = true;
    recording_warn(recording, "opencl", error->message, error->remedy);
    return true;
}

// The socket is made only now: a forked child that waits to exec would hold it open.
static bool start(void *opaque, struct error *error)
{
    struct opencl_state *state = opaque;
    const struct record_settings *settings = state->trace.recording->settings;
    state->expects_calls = !settings->opencl.is_off || settings->traces_opengl;
    return listener_start(&state->address, state->agents, &state->listener, error) &&
           (settings->command || attach(state, error)) &&
           debugger_link_start(&state->debugger, state->trace.recording, state->drains, error);
}

static void set_paused(void *opaque, bool is_paused)
{
    struct opencl_state *state = opaque;
    agents_set_paused(state->agents, is_paused, state->trace.recording->is_program_request);
}

static void flush(void *opaque)
{
    struct opencl_state *state = opaque;
    struct recording *recording = state->trace.recording;
    agents_check(state->agents);
    if (!recording->settings->command)
        attach_newcomers(&state->attacher);
}

static bool is_driver_installed(void)
{
    glob_t found;
    bool has_files = glob("/etc/OpenCL/vendors/*.icd", 0, NULL, &found) == 0;
    globfree(&found);
    return has_files || getenv("OCL_ICD_VENDORS") || getenv("OCL_ICD_FILENAMES");
}

static void explain_emptiness(struct trace *trace)
{
    const struct record_settings *settings = trace->recording->settings;
    const char *reason = "the program made no OpenCL call";
    const char *remedy = "for OpenGL, add --opengl; for a CPU profile alone, --no-opencl; if a "
                         "wrapper clears the environment, record inside it";
    if (settings->traces_opengl && !trace->has_opengl && !trace->has_gap && !settings->command)
        recording_warn(trace->recording, "opengl", "no OpenGL call was seen after the attach",
                       "try --children, or start the program under `hetscope record --opengl`");
    else if (settings->traces_opengl && !trace->has_opengl && !trace->has_gap)
        recording_warn(trace->recording, "opengl", "the program made no OpenGL call",
                       "see whether `hetscope info` finds OpenGL; a program that needs a display "
                       "runs without one under xvfb-run");
    if (trace->last_call_id || trace->has_gap || settings->traces_opengl)
        return;
    if (settings->starts_paused || settings->delay_ns || settings->duration_ns >= 0 ||
        !settings->command) {
        reason = "the program made no OpenCL call while recording was on";
        remedy = "check --delay, --paused and --duration; with --pid, try --children";
    } else if (!is_driver_installed()) {
        reason = "the program made no OpenCL call, and no OpenCL driver is installed";
        remedy = NO_DRIVER_REMEDY;
    }
    // The overview shows gaps.
    if (settings->is_quiet && !settings->debugger_fd)
        recording_warn(trace->recording, "opencl", reason, remedy);
    else
        capture_add_gap(trace->recording->writer, "opencl", reason, remedy, NULL_INTEGER);
}

static void finish(void *opaque)
{
    struct opencl_state *state = opaque;
    struct recording *recording = state->trace.recording;
    debugger_link_stop(&state->debugger);
    if (state->listener) {
        listener_catch_up(state->listener);
        size_t running_count = agents_end(state->agents);
        listener_stop(state->listener);
        agents_end(state->agents);
        if (running_count && recording->has_exited)
            recording_warn(
                recording, "opencl",
                "child processes outlived the program, and their later calls are missing",
                "have the program wait for them, as a shell does with `wait`");
    }
    if (state->drains) {
        drains_finish(state->drains);
        agents_free(state->agents);
    }
    if (state->expects_calls && recording->is_under_way)
        explain_emptiness(&state->trace);
    intern_free(&state->trace.functions);
    map_free(&state->attacher.tried);
    free(state->agent_path);
    free(state);
}

const struct source opencl_source = {prepare, start, set_paused, flush, finish};
