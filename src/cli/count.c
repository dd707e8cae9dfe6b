#include "cli/commands.h"

#include "capture/output.h"
#include "cli/print_options.h"
#include "cli/show.h"
#include "inspection/recount.h"
#include "table/escape.h"
#include "views/list.h"

struct count_settings {
    const char *output_path;
    bool may_replace;
    const char *target;
    bool counts_every_group;
    int64_t time_limit_ns;
    struct print_settings print;
};

#define AT(member) offsetof(struct count_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(count_options, "Counting",
    {"output", 'o', OPTION_TEXT, AT(output_path), "FILE",
     "The copy that has the counters (default: counted-N.hets)"},
    {"force", 0, OPTION_FLAG, AT(may_replace), NULL, "Replace FILE if it exists"},
    {"target", 0, OPTION_TEXT, AT(target), "T",
     "Model this GPU's waves and memory, not the device's"},
    {"all-groups", 0, OPTION_FLAG, AT(counts_every_group), NULL,
     "Replay every work-group of a large dispatch, not a sample"},
    {"time-limit", 0, OPTION_SECONDS, AT(time_limit_ns), "S",
     "For replaying one work-group (default: 20)"});
// clang-format on

static bool run_count(struct invocation *invocation, struct error *error)
{
    const struct count_settings *settings = invocation->settings;
    if (invocation->operand_count != 1)
        return fail_usage(error, "name one capture that was recorded with --snapshot");
    AUTO(counting_free)
    struct counting counting = {{.counts_every_group = settings->counts_every_group,
                                 .time_limit_ns = settings->time_limit_ns}};
    AUTO(model_close_at_exit) struct model *model = NULL;
    AUTO(dispatches_free) struct waiting_dispatches dispatches = {0};
    AUTO(output_close) struct output output = NO_OUTPUT;
    if (!modelled_machine_find_target(settings->target, &counting.inspector.target, error) ||
        !inspector_can_replay(error) || !model_open(*invocation->operands, &model, error) ||
        !dispatches_of_capture(model, &dispatches, error) ||
        !(settings->output_path
              ? output_create(settings->output_path, settings->may_replace, &output, error)
              : output_create_numbered("counted", "hets", &output, error)))
        return false;
    AUTO(capture_writer_free_at_exit)
    struct capture_writer *writer = capture_writer_new(output.fd, output.path);
    if (!recount_into_copy(&counting, &dispatches, writer, error) || !output_keep(&output, error) ||
        !show_view(view_find("counters"), (char *[]){output.path, NULL}, &FILTER_ALL,
                   settings->print, stdout, error))
        return false;
    AUTO(buffer_free) struct buffer name = {0};
    escape_terminal(&name, output.path);
    fprintf(stderr, "Saved %s; `hetscope report kernel-lines` has the counters by line\n",
            name.data);
    return true;
}

const struct command count_command = {
    .name = "count",
    .usage = "[OPTION]... FILE",
    .summary = "Add modelled counters to a copy of a capture that has snapshots",
    .groups = {{&count_options}, {&print_options, AT(print)}},
    .settings_bytes = sizeof(struct count_settings),
    .run = run_count,
};
