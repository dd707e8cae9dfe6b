#include "cli/commands.h"

#include "cli/merge_options.h"
#include "cli/options.h"
#include "cli/project_options.h"
#include "cli/serve.h"

#include <signal.h>
#include <sys/prctl.h>

struct view_settings {
    struct serve_settings serve;
    struct text_list include_folders;
    struct merge_settings merge;
    bool ends_with_parent;
};

#define AT(member) offsetof(struct view_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(view_options, "Options",
    {"include", 'I', OPTION_TEXTS, AT(include_folders), "FOLDER",
     "Where kernels in the Analyze mode find their headers"},
    {"end-with-parent", 0, OPTION_FLAG, AT(ends_with_parent), NULL,
     "End when the process that started this one does"},
    {"time-limit", 0, OPTION_SECONDS, AT(serve.server.time_limit_ns), "S",
     "Give up on a table, query or compilation after S seconds (default: 20)"});
// clang-format on

static bool run_view(struct invocation *invocation, struct error *error)
{
    struct view_settings *settings = invocation->settings;
    settings->serve.server.include_folders = settings->include_folders.items;
    settings->serve.server.include_folder_count = settings->include_folders.count;
    settings->serve.server.project_path = options_given(invocation, "project");
    settings->serve.server.project_keys = project_all_keys();
    if (!settings->serve.server.time_limit_ns)
        return fail_usage(error, "--time-limit must be more than 0");
    AUTO(model_close_at_exit) struct model *merged = NULL;
    if (!merge_if_wanted(settings->merge, invocation->operands, &merged, error))
        return false;
    settings->serve.server.merged = TAKE(merged);
    if (settings->ends_with_parent)
        prctl(PR_SET_PDEATHSIG, SIGTERM);
    return serve_page(invocation->operands, invocation->operand_count, &settings->serve, error);
}

const struct command view_command = {
    .name = "view",
    .usage = "[OPTION]... [FILE]...",
    .summary = "Look at captures in the browser; without FILE, at those of this folder",
    .groups = {{&view_options},
               {&serve_options, AT(serve)},
               {&merge_options, AT(merge)},
               {&project_options}},
    .settings_bytes = sizeof(struct view_settings),
    .defaults = &(const struct view_settings){.serve = SERVE_DEFAULTS},
    .edits_project = true,
    .run = run_view,
};
