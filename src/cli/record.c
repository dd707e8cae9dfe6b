#include "cli/commands.h"

#include "base/cleanup.h"
#include "cli/live_view.h"
#include "cli/program_options.h"
#include "cli/project_options.h"
#include "cli/remote_options.h"
#include "cli/show_recording.h"
#include "cli/snapshot_options.h"
#include "inspection/counting.h"
#include "record/attach/inject.h"
#include "record/session.h"
#include "record/trace/debugger_link.h"
#include "symbols/source_files.h"

#include <fcntl.h>

#define AT(member) offsetof(struct record_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(record_options, "Recording",
    {"output", 'o', OPTION_TEXT, AT(output_path), "FILE",
     "The capture (default: PROGRAM-N.hets); %r is the MPI rank"},
    {"captures", 0, OPTION_TEXT, AT(output_folder), "FOLDER", "Where PROGRAM-N.hets goes"},
    {"force", 0, OPTION_FLAG, AT(may_replace), NULL, "Replace FILE if it exists"},
    {"quiet", 0, OPTION_FLAG, AT(is_quiet), NULL, "Print no overview at the end"},
    {"view", 0, OPTION_FLAG, AT(shows_page), NULL, "Watch the capture grow in the browser"},
    {"delay", 0, OPTION_SECONDS, AT(delay_ns), "S", "Start recording after S seconds"},
    {"duration", 0, OPTION_SECONDS, AT(duration_ns), "S",
     "Record for S seconds; the program runs on"},
    {"paused", 0, OPTION_FLAG, AT(starts_paused), NULL,
     "Start paused; SIGUSR1 to hetscope resumes and pauses"},
    {"keep-last", 0, OPTION_SECONDS, AT(keep_last_ns), "S",
     "Save only the last S seconds: at the end, and on SIGUSR2"},
    {"pid", 'p', OPTION_COUNT, AT(pid), "PID", "Attach to a running process, until Ctrl-C"},
    {"debugger", 0, OPTION_COUNT, AT(debugger_fd), "FD", "Serve `hetscope debug`, which sets this"},
    {"children", 0, OPTION_FLAG, AT(has_children), NULL, "With --pid, its descendants too"});

DEFINE_OPTION_GROUP(record_opencl_options, "OpenCL and OpenGL",
    {"opengl", 0, OPTION_FLAG, AT(traces_opengl), NULL, "Trace OpenGL, OpenGL ES, GLX and EGL too"},
    {"no-opencl", 0, OPTION_FLAG, AT(opencl.is_off), NULL, "Do not trace OpenCL"},
    {"no-device-times", 0, OPTION_FLAG, AT(opencl.skips_device_times), NULL,
     "Do not time commands on the device, which is cheaper"},
    {"call-stacks", 0, OPTION_FLAG, AT(opencl.keeps_stacks), NULL,
     "Keep the whole stack of each call, not only its caller"},
    {"arg-values", 0, OPTION_FLAG, AT(opencl.keeps_argument_values), NULL,
     "Keep by-value kernel arguments and uniforms, which may be secrets"},
    {"snapshot", 0, OPTION_FLAG, AT(snapshots.keeps_contents), NULL,
     "Keep some dispatches whole, with the contents of their buffers"},
    {"hash-transfers", 0, OPTION_FLAG, AT(opencl.hashes_transfers), NULL,
     "Hash what is written to buffers, to find data sent again"});

DEFINE_OPTION_GROUP(record_cpu_options, "CPU",
    {"no-cpu", 0, OPTION_FLAG, AT(cpu.is_off), NULL, "Do not sample the CPU"},
    {"frequency", 0, OPTION_COUNT, AT(cpu.frequency_hz), "HZ",
     "Samples for each second of CPU time (default: 1000)"},
    {"event", 'e', OPTION_TEXTS, AT(cpu.events), "E[@N]",
     "Sample every Nth of this event, or a preset such as assess"},
    {"stack-bytes", 0, OPTION_COUNT, AT(cpu.stack_bytes), "N",
     "Copy this much stack for each sample (default: up to 65536)"},
    {"cpus", 0, OPTION_TEXT, AT(cpu.cpus), "LIST", "Sample only on these cores, as in 0-3,8"},
    {"sources", 0, OPTION_TEXTS, AT(source_folders), "FOLDER",
     "Look there for source files that have moved since the build"},
    {"system", 0, OPTION_FLAG, AT(cpu.is_system), NULL, "Sample every process"},
    {"cgroup", 0, OPTION_TEXT, AT(cpu.cgroup), "FOLDER", "Sample every process in this cgroup"});

DEFINE_OPTION_GROUP(record_power_options, "Power and counters",
    {"no-power", 0, OPTION_FLAG, AT(power.is_off), NULL, "Do not read power sensors"},
    {"power-interval", 0, OPTION_SECONDS, AT(power.interval_ns), "S",
     "Between readings of the sensors (default: 50ms)"},
    {"counters", 0, OPTION_CHOICE, AT(counters.choice), "none|auto|hardware|modelled|all",
     "Count what each kernel does: on the GPU, or by line in a replay", "auto"},
    {"target", 0, OPTION_TEXT, AT(counters.target), "T",
     "Model this GPU's waves and memory, not the device's"},
    {"all-groups", 0, OPTION_FLAG, AT(counters.counts_every_group), NULL,
     "Replay every work-group of a large dispatch, not a sample"},
    {"time-limit", 0, OPTION_SECONDS, AT(counters.time_limit_ns), "S",
     "For replaying one work-group (default: 20)"},
    {"metric", 0, OPTION_TEXTS, AT(counters.metrics), "NAME,...",
     "Sample these counters, of those in `hetscope info --counters`"},
    {"counter-interval", 0, OPTION_SECONDS, AT(counters.interval_ns), "S",
     "Between samples of the counters (default: 200us)"});
// clang-format on

static bool record_on_host(struct invocation *invocation, struct session_result *result,
                           struct error *error)
{
    *result = (struct session_result){0};
    AUTO(output_close) struct output output = NO_OUTPUT;
    struct remote_run run = {.recording = invocation->settings, .capture = &output};
    if (!run_on_host("record", invocation, run, error))
        return false;
    result->exit_status = invocation->exit_status;
    // What went to a pipe or a device cannot be read back.
    if (output.is_kept && lseek(output.fd, 0, SEEK_CUR) > 0)
        result->capture_path = memory_copy_text(output.path);
    return true;
}

static bool run_record(struct invocation *invocation, struct error *error)
{
    struct record_settings *settings = invocation->settings;
    if (invocation->operand_count && settings->pid)
        return fail_usage(error, "give either a program to run or --pid, not both");
    if (!invocation->operand_count && !settings->pid && !settings->cpu.is_system &&
        !settings->cpu.cgroup)
        return FAIL_AS(error, true,
                       access(PROJECT_FILE_NAME, F_OK)
                           ? ""
                           : "add --project to run the one that " PROJECT_FILE_NAME " names",
                       "name the program to record, as in `hetscope record -- ./program`, "
                       "or a running one with --pid");
    if (settings->traces_opengl && !invocation->operand_count &&
        (!settings->pid || settings->debugger_fd))
        return fail_usage(error, settings->pid ? "the debugger needs an OpenGL program from its "
                                                 "start: use `hetscope debug --opengl -- ./program`"
                                               : "--opengl needs a program to run, or --pid");
    settings->command = invocation->operand_count ? invocation->operands : NULL;
    if (settings->output_path && !*settings->output_path)
        settings->output_path = NULL;
    source_files_search(settings->source_folders.items, settings->source_folders.count);
    AUTO(counting_free) struct counting counting = {0};
    if (!counting_prepare(&counting, settings, error))
        return false;
    AUTO(live_view_free) struct live_view view = {0};
    if (settings->shows_page && !live_view_prepare(&view, settings, error))
        return false;
    if (settings->debugger_fd && fcntl((int)settings->debugger_fd, F_SETFD, FD_CLOEXEC) != 0)
        return fail_usage(error, "--debugger is for `hetscope debug` to set");
    struct session_result result;
    bool succeeded = options_host(invocation) ? record_on_host(invocation, &result, error)
                                              : session_run(settings, &result, error);
    invocation->exit_status = result.exit_status;
    if (!succeeded && settings->debugger_fd) {
        debugger_link_tell(settings, &(struct debugger_news){NEWS_FAILED, .error = *error}, -1);
        free(result.capture_path);
        return true;
    }
    if (succeeded && result.capture_path && !settings->is_quiet)
        show_recording(result.capture_path, result.exit_status);
    if (succeeded)
        live_view_linger(&view, result.exit_status);
    free(result.capture_path);
    return succeeded;
}

const struct command record_command = {
    .name = "record",
    .usage = "[OPTION]... (-- PROGRAM [ARGUMENT]... | --pid PID | --system | --project)",
    .summary = "Record where a program's time goes",
    .groups = {{&record_options},
               {&record_opencl_options},
               {&snapshot_choice_options},
               {&record_cpu_options},
               {&record_power_options},
               {&program_options},
               {&remote_options},
               {&project_options}},
    .settings_bytes = sizeof(struct record_settings),
    .defaults = &(const struct record_settings){.cpu.frequency_hz = DEFAULT_FREQUENCY_HZ,
                                                .duration_ns = NO_DURATION},
    .runs_program = true,
    .run = run_record,
    .helper_argument = INJECT_HELPER_ARGUMENT,
    .run_helper = inject_helper_main,
};
