#include "cli/commands.h"

#include "base/progress.h"
#include "base/text_file.h"
#include "cli/print_options.h"
#include "tuning/runner.h"
#include "tuning/tuning.h"

#include <libgen.h>

struct replay_command_settings {
    struct tuning_settings tuning;
    struct print_settings print;
};

#define AT(member) offsetof(struct tuning_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(replay_change_options, "What to change",
    {"source", 0, OPTION_TEXT, AT(source_name), "NEW", "Build the kernel from this file"},
    {"local", 0, OPTION_TEXTS, AT(local_sizes), "X,Y,Z", "Try this group size, or `driver`; may be repeated"},
    {"sweep", 0, OPTION_FLAG, AT(sweeps), NULL, "Try the group sizes that are powers of two"},
    {"global", 0, OPTION_TEXT, AT(global_size), "X,Y,Z", "Launch this many work-items"},
    {"options", 0, OPTION_TEXTS, AT(option_sets), "TEXT", "Try adding these build options; may be repeated"},
    {"define", 'D', OPTION_TEXTS, AT(defines), "NAME[=VALUE]", "Define a macro, or change a recorded one"},
    {"without", 0, OPTION_TEXTS, AT(left_out), "OPTION", "Leave out a recorded build option"});

DEFINE_OPTION_GROUP(replay_run_options, "What to run (default: one snapshot of each kernel)",
    {"kernel", 0, OPTION_TEXT, AT(kernel), "NAME", "Only this kernel; may have * and ?"},
    {"dispatch", 0, OPTION_COUNT, AT(dispatch), "N", "Its Nth dispatch"},
    {"command", 0, OPTION_COUNT, AT(command_id), "ID", "This command of `hetscope report snapshots`"},
    {"device", 0, OPTION_TEXT, AT(device), "NAME", "On the device whose name has this (default: as recorded)"},
    {"runs", 0, OPTION_COUNT, AT(run_count), "N", "Time each N times (default: 5 to 200, as fit 0.2 s)"},
    {"time-limit", 0, OPTION_SECONDS, AT(time_limit_ns), "S", "For each variant and size (default: 60)"});
// clang-format on

static bool run_replay(struct invocation *invocation, struct error *error)
{
    struct replay_command_settings *settings = invocation->settings;
    struct tuning_settings tuning = settings->tuning;
    if (invocation->operand_count != 1)
        return fail_usage(error, "name one capture that was recorded with --snapshot");
    AUTO(buffer_free) struct buffer source = {0};
    AUTO_FREE char *path = tuning.source_name ? memory_copy_text(tuning.source_name) : NULL;
    if (path && !text_file_read(path, SOURCE_LIMIT_BYTES, &source, error))
        return false;
    if (path && memchr(buffer_text(&source), '\0', source.size))
        return fail_with_remedy(error, "name a file of OpenCL C", "%s is not text", path);
    tuning.source = buffer_text(&source);
    tuning.source_folder = path ? dirname(path) : NULL;
    progress_enable();
    AUTO(model_close_at_exit) struct model *model = NULL;
    AUTO(printer_free)
    struct printer printer =
        printer_make(stdout, settings->print, tuning_columns, tuning_column_count);
    int64_t fault_count = 0;
    if (!model_open(invocation->operands[0], &model, error) ||
        !tuning_run(model, &tuning, &printer.table, &fault_count, error))
        return false;
    invocation->exit_status = fault_count > 0;
    return printer_finish(&printer, error);
}

const struct command replay_command = {
    .name = "replay",
    .usage = "[OPTION]... FILE",
    .summary = "Time a saved dispatch on the real device, with other source, options or sizes",
    .groups = {{&replay_change_options},
               {&replay_run_options},
               {&print_options, offsetof(struct replay_command_settings, print)}},
    .settings_bytes = sizeof(struct replay_command_settings),
    .defaults = &(const struct replay_command_settings){.tuning.time_limit_ns =
                                                            TUNING_DEFAULT_TIME_LIMIT_NS},
    .run = run_replay,
    .helper_argument = RUNNER_ARGUMENT,
    .run_helper = runner_main,
};
