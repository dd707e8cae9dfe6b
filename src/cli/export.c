#include "cli/commands.h"

#include "cli/filter_options.h"
#include "exchange/export.h"
#include "table/printer.h"

#include <sys/stat.h>

#define FORMAT_NAMES "chrome|pprof|folded|sqlite"
#define NO_FORMAT (-1)

// In the order of those names.
static const struct format {
    bool (*write)(struct export_job *job, struct error *error);
    const char *endings[3];
    bool is_binary;
} formats[] = {
    {export_chrome, {".json"}},
    {export_pprof, {".pprof", ".pb.gz"}, true},
    {export_folded, {".folded"}},
    {export_sqlite, {".sqlite", ".sqlite3", ".db"}, true},
};

struct export_settings {
    int format;
    const char *output_path;
    bool may_replace;
    bool redacts;
    struct filter_settings filter;
};

#define AT(member) offsetof(struct export_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(export_options, "Exporting",
    {"to", 0, OPTION_CHOICE, AT(format), FORMAT_NAMES,
     "The format (default: by OUT's ending: .json, .pprof, .folded, .db)"},
    {"output", 'o', OPTION_TEXT, AT(output_path), "OUT", "The file to write (default: stdout)"},
    {"force", 0, OPTION_FLAG, AT(may_replace), NULL, "Replace OUT if it exists"},
    {"redact", 0, OPTION_FLAG, AT(redacts), NULL,
     "Leave out sources, code, paths, arguments and the command line"});

// The usual filter's --to is taken by the format.
DEFINE_OPTION_GROUP(export_filter_options, "Choosing a part",
    {"from", 0, OPTION_SECONDS, AT(filter.from_ns), "S", "From S seconds into the capture"},
    {"until", 0, OPTION_SECONDS, AT(filter.to_ns), "S", "Up to S seconds into the capture"},
    {"pid", 0, OPTION_TEXTS, AT(filter.pids), "PID", "Only this process; may be repeated"},
    {"tid", 0, OPTION_TEXTS, AT(filter.tids), "TID", "Only this thread; may be repeated"},
    {"event", 0, OPTION_TEXT, AT(filter.event), "E", "The samples of this event (default: the first)"});
// clang-format on

static const struct format *choose_format(const struct export_settings *settings)
{
    if (settings->format != NO_FORMAT)
        return &formats[settings->format];
    const char *path = settings->output_path ?: "";
    for (const struct format *format = formats; format < formats + LENGTH(formats); format++) {
        for (size_t index = 0; index < LENGTH(format->endings) && format->endings[index]; index++) {
            size_t length = LESSER(strlen(format->endings[index]), strlen(path));
            if (strcasecmp(path + strlen(path) - length, format->endings[index]) == 0)
                return format;
        }
    }
    return NULL;
}

static bool open_output(const struct export_settings *settings, const struct format *format,
                        const struct capture *capture, struct output *output, struct error *error)
{
    const char *path = settings->output_path;
    if (!path || strcmp(path, "-") == 0) {
        *output = (struct output){dup(STDOUT_FILENO), memory_copy_text("stdout"), .is_kept = true};
        return !format->is_binary || !isatty(output->fd) ||
               fail_usage(error, "this format is not text: name a file with -o");
    }
    struct stat source, target;
    if (fstat(capture->fd, &source) == 0 && stat(path, &target) == 0 &&
        source.st_dev == target.st_dev && source.st_ino == target.st_ino)
        return fail_with_remedy(error, "choose another name with -o", "%s is the capture itself",
                                path);
    return output_create(path, settings->may_replace, output, error);
}

static bool run_export(struct invocation *invocation, struct error *error)
{
    const struct export_settings *settings = invocation->settings;
    const struct format *format = choose_format(settings);
    if (invocation->operand_count != 1)
        return fail_usage(error, "name one capture, as in `hetscope export run.hets -o run.json`");
    if (!format)
        return fail_usage(error, "choose a format with --to " FORMAT_NAMES);
    AUTO(filter_free) struct filter filter = {0};
    AUTO(model_close_at_exit) struct model *model = NULL;
    AUTO(output_close) struct output output = NO_OUTPUT;
    AUTO(table_free_notes) struct table notes = {0};
    if (!filter_from_settings(&settings->filter, &filter, error) ||
        !model_open(*invocation->operands, &model, error) ||
        !open_output(settings, format, model->capture, &output, error))
        return false;
    struct export_job job = {model, &filter, settings->redacts, &output, &notes};
    if (!export_run(&job, format->write, error) || !output_keep(&output, error))
        return false;
    printer_print_notes(&notes, stderr);
    return true;
}

const struct command export_command = {
    .name = "export",
    .usage = "[OPTION]... FILE",
    .summary = "Write a capture for Perfetto, pprof, flame graphs or SQLite",
    .groups = {{&export_options}, {&export_filter_options}},
    .settings_bytes = sizeof(struct export_settings),
    .defaults = &(const struct export_settings){.format = NO_FORMAT, .filter = FILTER_DEFAULTS},
    .run = run_export,
};
