#include "cli/commands.h"

#include "capture/format.h"
#include "cli/print_options.h"
#include "cli/program_options.h"
#include "cli/project_options.h"
#include "cli/snapshot_options.h"
#include "inspection/checking.h"
#include "record/session.h"

#include <fcntl.h>
#include <signal.h>

struct check_settings {
    struct record_settings record;
    struct print_settings print;
};

#define AT(member) offsetof(struct record_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(check_options, "Checking",
    {"all", 0, OPTION_FLAG, AT(snapshots.takes_all), NULL,
     "Check every dispatch, not a few of each kernel and launch shape"},
    {"time-limit", 0, OPTION_SECONDS, AT(counters.time_limit_ns), "S",
     "For replaying one work-group (default: 20)"},
    {"output", 'o', OPTION_TEXT, AT(output_path), "FILE",
     "Keep a capture, with the findings and the calls"},
    {"force", 0, OPTION_FLAG, AT(may_replace), NULL, "Replace FILE if it exists"},
    {"snapshot", 0, OPTION_FLAG, AT(snapshots.keeps_contents), NULL,
     "Keep the checked dispatches in it too, with their buffers"});
// clang-format on

static bool is_capture(const char *path)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct file_header header = {0};
    const char *suffix = strrchr(path, '.');
    return (suffix && strcasecmp(suffix, ".hets") == 0) ||
           (fd >= 0 && pread(fd, &header, sizeof header, 0) > 0 &&
            memcmp(header.magic, CAPTURE_MAGIC, sizeof header.magic) == 0);
}

static bool check_capture(struct checking *checking, const struct invocation *invocation,
                          struct error *error)
{
    const struct record_settings *settings = invocation->settings;
    const struct snapshot_options *choice = &settings->snapshots;
    if (invocation->operand_count > 1)
        return fail_usage(error, "give one capture, and the options before it");
    if (settings->output_path || choice->takes_all || choice->keeps_contents ||
        choice->kernels.count || choice->dispatches || choice->sources.count)
        return fail_usage(error, "a capture is checked as it was recorded, so only "
                                 "--time-limit and the output's format apply");
    AUTO(model_close_at_exit) struct model *model = NULL;
    return model_open(*invocation->operands, &model, error) &&
           checking_run_on_capture(checking, model, error);
}

// Says so in `verdict` where the program did not succeed.
static bool check_program(struct checking *checking, struct invocation *invocation,
                          struct buffer *verdict, struct error *error)
{
    struct record_settings settings = *(struct record_settings *)invocation->settings;
    if (settings.snapshots.keeps_contents && !settings.output_path)
        return fail_usage(error, "--snapshot needs a capture to keep them in; give -o FILE");
    settings.command = invocation->operands;
    settings.output_path = settings.output_path ?: "/dev/null";
    checking_prepare(checking, &settings);
    struct session_result result;
    bool succeeded = session_run(&settings, &result, error);
    free(result.capture_path);
    int status = result.exit_status;
    if (status)
        invocation->exit_status = 1;
    if (checking->has_ended_program)
        buffer_append_text(verdict,
                           "The program was ended, before the device could hang in that loop.\n");
    else if (result.signal_number)
        buffer_format(verdict, "The program %s (%s).\n",
                      result.signal_number == SIGINT || result.signal_number == SIGTERM
                          ? "was stopped"
                          : "crashed",
                      strsignal(result.signal_number));
    else if (status)
        buffer_format(verdict, "The program failed, with exit status %d.\n", status);
    return succeeded;
}

static bool print_faults(const struct checking *checking, struct print_settings settings,
                         struct error *error)
{
    AUTO(printer_free)
    struct printer printer = printer_make(stdout, settings, fault_columns, FAULT_COLUMN_COUNT);
    FOR_EACH (fault, &checking->faults.all)
        fault_add_row(&printer.table, fault);
    return printer_finish(&printer, error);
}

static bool run_check(struct invocation *invocation, struct error *error)
{
    const struct check_settings *settings = invocation->settings;
    if (!invocation->operand_count)
        return fail_usage(error, "name the program to check, as in `hetscope check -- ./program`, "
                                 "or a capture with snapshots");
    if (!inspector_can_replay(error))
        return false;
    bool has_capture = is_capture(*invocation->operands);
    bool is_text = settings->print.format == PRINT_TEXT;
    // The program's own output stays as it is alone, unless a format for machines is asked for.
    FILE *stream = has_capture && is_text ? stdout : stderr;
    AUTO(checking_free)
    struct checking checking = {is_text ? stream : NULL,
                                {.time_limit_ns = settings->record.counters.time_limit_ns}};
    AUTO(buffer_free) struct buffer verdict = {0};
    if (has_capture ? !check_capture(&checking, invocation, error)
                    : !check_program(&checking, invocation, &verdict, error))
        return false;
    const struct snapshot_options *choice = &settings->record.snapshots;
    if (!checking_summarize(&checking, !has_capture && !choice->takes_all && !choice->dispatches,
                            &verdict))
        invocation->exit_status = 1;
    fputs(verdict.data, stream);
    return is_text || print_faults(&checking, settings->print, error);
}

const struct command check_command = {
    .name = "check",
    .usage = "[OPTION]... (-- PROGRAM [ARGUMENT]... | --project | FILE)",
    .summary = "Find memory errors and races in a program's kernels",
    .groups = {{&check_options},
               {&snapshot_choice_options},
               {&program_options},
               {&project_options},
               {&print_options, offsetof(struct check_settings, print)}},
    .settings_bytes = sizeof(struct check_settings),
    .defaults = &(const struct check_settings){{.is_quiet = true,
                                                .duration_ns = NO_DURATION,
                                                .cpu.is_off = true,
                                                .power.is_off = true}},
    .runs_program = true,
    .run = run_check,
};
