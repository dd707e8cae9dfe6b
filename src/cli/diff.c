#include "cli/commands.h"

#include "cli/filter_options.h"
#include "cli/print_options.h"
#include "exchange/diff.h"

#include <dirent.h>
#include <fnmatch.h>
#include <math.h>

struct diff_options {
    struct diff_settings diff;
    bool shows_all;
    const char *limit;
    struct filter_settings filter;
    struct print_settings print;
};

#define AT(member) offsetof(struct diff_options, member)

// clang-format off
DEFINE_OPTION_GROUP(diff_options, "Comparing",
    {"by", 0, OPTION_CHOICE, AT(diff.kind), DIFF_KIND_NAMES, "Show and judge only this kind"},
    {"warm-up", 0, OPTION_COUNT, AT(diff.warm_up_count), "N",
     "Set apart the first N of each kernel and transfer (default: 1)"},
    {"all", 0, OPTION_FLAG, AT(shows_all), NULL, "Small calls and functions in text too"},
    {"fail-above", 0, OPTION_TEXT, AT(limit), "PERCENT",
     "Exit with 1 if a kernel got slower by more than this, as in 5%"});
// clang-format on

static bool parse_percent(const char *text, double *percent, struct error *error)
{
    char *end;
    *percent = strtod(text, &end);
    const char *rest = end + strspn(end, " ");
    return (end != text && isfinite(*percent) && *percent >= 0 && !rest[*rest == '%']) ||
           fail_usage(error, "--fail-above takes a percentage, such as 5%%, not '%s'", text);
}

static bool add_file(struct diff *diff, enum diff_side side, const char *path,
                     const struct filter *filter, struct error *error)
{
    AUTO(model_close_at_exit) struct model *model = NULL;
    if (model_open(path, &model, error))
        return diff_add(diff, side, model, filter, error);
    if (fnmatch("*.cl", path, FNM_CASEFOLD) == 0)
        snprintf(error->remedy, sizeof error->remedy,
                 "compare kernel sources with `hetscope analyze NEW --against OLD`");
    return false;
}

static int is_capture(const struct dirent *entry)
{
    return fnmatch("*.hets", entry->d_name, FNM_CASEFOLD | FNM_PERIOD) == 0;
}

static bool add_file_or_folder(struct diff *diff, enum diff_side side, const char *path,
                               const struct filter *filter, struct error *error)
{
    AUTO_FREE struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_capture, versionsort);
    if (count < 0)
        return add_file(diff, side, path, filter, error);
    bool succeeded = count || fail(error, "the folder %s holds no .hets file", path);
    for (int index = 0; index < count; index++) {
        AUTO_FREE char *file = memory_format("%s/%s", path, entries[index]->d_name);
        succeeded = succeeded && add_file(diff, side, file, filter, error);
        free(entries[index]);
    }
    return succeeded;
}

static bool add_operands(struct diff *diff, const struct invocation *invocation,
                         const struct filter *filter, struct error *error)
{
    char **operands = invocation->operands;
    size_t count = invocation->operand_count;
    size_t divider = 1;
    while (divider + 1 < count && strcasecmp(operands[divider], "vs") != 0)
        divider++;
    bool has_divider = divider + 1 < count;
    if (count != 2 && !has_divider)
        return fail_usage(error, "name two captures or folders, or put `vs` between the sides");
    for (size_t index = 0; index < count; index++)
        if (!(has_divider && index == divider) &&
            !add_file_or_folder(diff, index < divider ? DIFF_BEFORE : DIFF_AFTER, operands[index],
                                filter, error))
            return false;
    return true;
}

static bool run_diff(struct invocation *invocation, struct error *error)
{
    struct diff_options *options = invocation->settings;
    options->diff.hides_small = options->print.format == PRINT_TEXT && !options->shows_all;
    double limit_percent = 0;
    AUTO(filter_free) struct filter filter = {0};
    AUTO(diff_free_at_exit) struct diff *diff = diff_new(options->diff);
    if ((options->limit && !parse_percent(options->limit, &limit_percent, error)) ||
        !filter_from_settings(&options->filter, &filter, error) ||
        !add_operands(diff, invocation, &filter, error))
        return false;
    AUTO(printer_free)
    struct printer printer = printer_make(stdout, options->print, diff_columns, DIFF_COLUMN_COUNT);
    diff_fill(diff, &printer.table);
    bool passes = !options->limit || diff_judge(diff, limit_percent, &printer.table, error);
    return printer_finish(&printer, error) && passes;
}

const struct command diff_command = {
    .name = "diff",
    .usage = "[OPTION]... (BEFORE AFTER | BEFORE... vs AFTER...)",
    .summary = "Tell whether a change helped, from captures or folders of them",
    .groups = {{&diff_options}, {&filter_options, AT(filter)}, {&print_options, AT(print)}},
    .settings_bytes = sizeof(struct diff_options),
    .defaults = &(const struct diff_options){.diff = DIFF_DEFAULTS, .filter = FILTER_DEFAULTS},
    .run = run_diff,
};
