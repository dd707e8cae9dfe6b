#include "cli/commands.h"

#include "base/clock.h"
#include "cli/merge_options.h"
#include "cli/options.h"
#include "cli/project_options.h"
#include "server/browser.h"
#include "server/server.h"

#include <signal.h>
#include <sys/prctl.h>

struct view_settings {
    struct server_settings server;
    struct text_list include_folders;
    struct merge_settings merge;
    bool skips_browser;
    bool ends_with_parent;
};

#define AT(member) offsetof(struct view_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(view_options, "Options",
    {"port", 0, OPTION_COUNT, AT(server.port), "N", "Listen on 127.0.0.1:N (default: a free port)"},
    {"no-browser", 0, OPTION_FLAG, AT(skips_browser), NULL, "Only print the address"},
    {"include", 'I', OPTION_TEXTS, AT(include_folders), "FOLDER",
     "Where kernels in the Analyze mode find their headers"},
    {"end-with-parent", 0, OPTION_FLAG, AT(ends_with_parent), NULL,
     "End when the process that started this one does"},
    {"time-limit", 0, OPTION_SECONDS, AT(server.time_limit_ns), "S",
     "Give up on a table, query or compilation after S seconds (default: 20)"});
// clang-format on

static bool run_view(struct invocation *invocation, struct error *error)
{
    struct view_settings *settings = invocation->settings;
    settings->server.include_folders = settings->include_folders.items;
    settings->server.include_folder_count = settings->include_folders.count;
    settings->server.project_path = options_given(invocation, "project");
    settings->server.project_keys = project_all_keys();
    if (settings->server.port > UINT16_MAX)
        return fail_usage(error, "--port must be at most %d", UINT16_MAX);
    if (!settings->server.time_limit_ns)
        return fail_usage(error, "--time-limit must be more than 0");
    AUTO(model_close_at_exit) struct model *merged = NULL;
    if (!merge_if_wanted(settings->merge, invocation->operands, &merged, error))
        return false;
    settings->server.merged = TAKE(merged);
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    if (settings->ends_with_parent)
        prctl(PR_SET_PDEATHSIG, SIGTERM);

    AUTO(server_stop_at_exit) struct server *server = NULL;
    if (!server_start(invocation->operands, invocation->operand_count, &settings->server, &server,
                      error))
        return false;
    puts(server_url(server));
    fflush(stdout);
    AUTO(browser_clean_up) char *launch_path = NULL;
    if (!settings->skips_browser && !browser_open(server_url(server), &launch_path, error))
        command_print_error(error);
    if (isatty(STDIN_FILENO))
        fputs("The page is at this address until you press Ctrl-C.\n", stderr);
    sigwait(&stops, &(int){0});
    // A second Ctrl-C need not wait for a query to end.
    pthread_sigmask(SIG_UNBLOCK, &stops, NULL);
    return true;
}

const struct command view_command = {
    .name = "view",
    .usage = "[OPTION]... [FILE]...",
    .summary = "Look at captures in the browser; without FILE, at those of this folder",
    .groups = {{&view_options}, {&merge_options, AT(merge)}, {&project_options}},
    .settings_bytes = sizeof(struct view_settings),
    .defaults = &(const struct view_settings){.server.time_limit_ns = 20 * NS_PER_SECOND},
    .edits_project = true,
    .run = run_view,
};
