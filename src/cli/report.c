#include "cli/commands.h"

#include "cli/filter_options.h"
#include "cli/merge_options.h"
#include "cli/print_options.h"
#include "cli/show.h"
#include "views/list.h"

struct report_settings {
    struct filter_settings filter;
    struct merge_settings merge;
    struct print_settings print;
};

static const char *view_name(size_t index)
{
    return index < view_count ? view_list[index]->name : NULL;
}

static void list_views(void)
{
    puts("\nViews:");
    for (size_t index = 0; index < view_count; index++)
        printf("  %-17s %s\n", view_list[index]->name, view_list[index]->summary);
    puts("\n`hetscope reference columns` explains their columns.");
}

static bool run_report(struct invocation *invocation, struct error *error)
{
    const struct report_settings *settings = invocation->settings;
    char **paths = invocation->operands;
    const struct view *view = *paths ? view_find(*paths) : NULL;
    // A capture may be named like a view.
    if (view && !paths[1] && access(*paths, F_OK) == 0)
        view = NULL;
    if (view)
        paths++;
    else if (*paths && paths[1] && !strpbrk(*paths, "./") && access(*paths, F_OK) != 0)
        return fail_usage(error, "there is no view '%s'", *paths);
    if (!*paths)
        return fail_usage(error, "name a capture, as in `hetscope report kernels run.hets`");
    AUTO(filter_free) struct filter filter = {0};
    view = view ?: view_list[0];
    struct merge_settings merge = settings->merge;
    merge.is_together |= view->compares_captures && paths[1] && !merge.is_apart;
    AUTO(model_close_at_exit) struct model *merged = NULL;
    if (!filter_from_settings(&settings->filter, &filter, error) ||
        !merge_if_wanted(merge, paths, &merged, error))
        return false;
    return merged ? show_model(view, merged, &filter, settings->print, stdout, error)
                  : show_view(view, paths, &filter, settings->print, stdout, error);
}

const struct command report_command = {
    .name = "report",
    .usage = "[OPTION]... [VIEW] FILE...",
    .summary = "Show one view of a capture; without VIEW, the overview",
    .groups = {{&filter_options, offsetof(struct report_settings, filter)},
               {&merge_options, offsetof(struct report_settings, merge)},
               {&print_options, offsetof(struct report_settings, print)}},
    .settings_bytes = sizeof(struct report_settings),
    .defaults = &(const struct report_settings){.filter = FILTER_DEFAULTS},
    .first_operand = view_name,
    .print_more_help = list_views,
    .run = run_report,
};
