#include "exchange/diff.h"

#include "exchange/diff_rows.h"
#include "model/commands.h"
#include "table/units.h"
#include "views/view.h"

#include <math.h>

#define NAMED_FAILURE_LIMIT 8

const struct column diff_columns[] = {
    {"kind", COLUMN_TEXT, "total, kernel, transfer, call or function"},
    {"name", COLUMN_TEXT, "What is compared"},
    {"per", COLUMN_TEXT, "What the times are of: a typical command, or a whole run"},
    {"before_ns", COLUMN_DURATION, "The mean over the runs before; for a function, its own time"},
    {"after_ns", COLUMN_DURATION, "The same, after"},
    {"change_percent", COLUMN_PERCENT, "Above 0 is slower"},
    {"noise_percent", COLUMN_PERCENT, "The largest change that chance explains"},
    {"verdict", COLUMN_TEXT,
     "same, too noisy, slower, faster, likely slower, likely faster, unsure, added, missing or "
     "unavailable"},
    {"before_count", COLUMN_COUNT, "Commands, calls or samples in a run", true},
    {"after_count", COLUMN_COUNT, "The same, after", true},
    {"before_total_ns", COLUMN_DURATION, "All of it in a run, warm-up included", true},
    {"after_total_ns", COLUMN_DURATION, "The same, after", true},
    {"before_warm_up_ns", COLUMN_DURATION, "The first commands, which were set apart", true},
    {"after_warm_up_ns", COLUMN_DURATION, "The same, after", true},
    {"before_runs", COLUMN_COUNT, "Runs that have a time for it", true},
    {"after_runs", COLUMN_COUNT, "The same, after", true},
};

static const char *const kind_names[] = {
    [DIFF_TOTAL] = "total", [DIFF_KERNEL] = "kernel",     [DIFF_TRANSFER] = "transfer",
    [DIFF_CALL] = "call",   [DIFF_FUNCTION] = "function",
};

static const char *const verdict_names[] = {
    [VERDICT_SAME] = "same",
    [VERDICT_SLOWER] = "slower",
    [VERDICT_FASTER] = "faster",
    [VERDICT_LIKELY_SLOWER] = "likely slower",
    [VERDICT_LIKELY_FASTER] = "likely faster",
    [VERDICT_UNSURE] = "unsure",
    [VERDICT_ADDED] = "added",
    [VERDICT_MISSING] = "missing",
    [VERDICT_UNAVAILABLE] = "unavailable",
};

// What a run ran on. Each is compared with that of the first run that says.
enum setting {
    SETTING_DEVICES,
    SETTING_DRIVERS,
    SETTING_PROCESSORS,
    SETTING_COUNT
};

struct diff {
    struct diff_settings settings;
    diff_run_list sides[2];
    struct intern_set items;
    struct table remarks; // only its notes
    char *first_settings[SETTING_COUNT];
    bool has_other_devices;
    struct intern_set start_times; // tell the same run given twice
};

struct diff *diff_new(struct diff_settings settings)
{
    struct diff *diff = NEW(struct diff);
    diff->settings = settings;
    return diff;
}

void diff_free(struct diff *diff)
{
    for (int side = DIFF_BEFORE; side <= DIFF_AFTER; side++) {
        FOR_EACH (run, &diff->sides[side])
            diff_run_free(run);
        array_free(&diff->sides[side]);
    }
    for (size_t setting = 0; setting < SETTING_COUNT; setting++)
        free(diff->first_settings[setting]);
    intern_free(&diff->items);
    intern_free(&diff->start_times);
    table_free_notes(&diff->remarks);
    free(diff);
}

static void compare_setting(struct diff *diff, enum setting setting, const char *value,
                            const char *path)
{
    static const char *const names[] = {"devices", "drivers", "processors"};
    char **first = &diff->first_settings[setting];
    if (!value || !*value)
        return;
    if (!*first)
        *first = memory_copy_text(value);
    if (strcmp(*first, value) == 0)
        return;
    diff->has_other_devices |= setting == SETTING_DEVICES;
    table_note(&diff->remarks, "different %s: %s ran on %s, not on %s", names[setting], path, value,
               *first);
}

static int compare_interned(const void *first, const void *second)
{
    return strcmp(((const struct interned *)first)->data, ((const struct interned *)second)->data);
}

static void compare_devices(struct diff *diff, struct model *model, enum setting setting)
{
    AUTO(intern_free) struct intern_set values = {0};
    FOR_EACH (clock, &model_commands(model)->clocks) {
        const char *value = setting == SETTING_DEVICES
                                ? object_name(clock->device)
                                : object_property(clock->device, "CL_DRIVER_VERSION", NULL);
        if (value)
            intern_text(&values, value);
    }
    array_sort(&values.entries, compare_interned);
    AUTO(buffer_free) struct buffer all = {0};
    FOR_EACH (value, &values.entries)
        buffer_format(&all, "%s%s", all.size ? " and " : "", value->data);
    compare_setting(diff, setting, all.data, model->capture->path);
}

static void note_shortcomings(struct diff *diff, struct model *model)
{
    const char *path = model->capture->path;
    const char *status = run_fact(model_run(model), "exit_status");
    if (status && strcmp(status, "0") != 0)
        table_note(&diff->remarks, "%s: the program ended with status %s", path, status);
    AUTO(table_free_notes) struct table gaps = {0};
    view_add_notes(&(struct view){.gap_subject = "opencl", .add_notes = commands_add_notes}, model,
                   &gaps);
    view_add_notes(&(struct view){.gap_subject = "cpu"}, model, &gaps);
    FOR_EACH (note, &gaps.notes)
        table_note(&diff->remarks, "%s: %s", path, *note);
}

bool diff_add(struct diff *diff, enum diff_side side, struct model *model,
              const struct filter *filter, struct error *error)
{
    const struct run *run = model_run(model);
    const int64_t identity[] = {side, run->start_real_time_ns, run->duration_ns};
    size_t known = diff->start_times.entries.count;
    if (intern_bytes(&diff->start_times, identity, sizeof identity) < known &&
        run->start_real_time_ns != NULL_INTEGER)
        return fail_with_remedy(error, "name each run once: a copy would hide the noise",
                                "%s is the same run as another on its side", model->capture->path);
    compare_devices(diff, model, SETTING_DEVICES);
    compare_devices(diff, model, SETTING_DRIVERS);
    compare_setting(diff, SETTING_PROCESSORS, run_fact(run, "processor"), model->capture->path);
    note_shortcomings(diff, model);
    return diff_run_measure(array_push(&diff->sides[side], (struct diff_run){0}), model, filter,
                            diff->settings.warm_up_count, &diff->items, error);
}

static struct cell cell_rounded(double value)
{
    return fabs(value) < 0x1p62 ? cell_integer(llround(value)) : cell_null();
}

// Noise that hides a change as large as this says nothing of sameness.
#define LARGE_CHANGE_PERCENT 25

static const char *verdict_name(const struct diff_row *row)
{
    bool is_large = fabs(diff_percent(row, diff_change_ns(row))) > LARGE_CHANGE_PERCENT;
    return row->verdict == VERDICT_SAME && is_large ? "too noisy" : verdict_names[row->verdict];
}

static bool add_row(struct table *table, const struct diff_row *row)
{
    const struct diff_figure *before = &row->sides[DIFF_BEFORE];
    const struct diff_figure *after = &row->sides[DIFF_AFTER];
    return TABLE_ADD(table, cell_text(kind_names[row->kind]), cell_text(row->name),
                     cell_text(diff_is_by_command(row->kind) ? "command" : "run"),
                     cell_rounded(before->value_ns), cell_rounded(after->value_ns),
                     cell_real(diff_percent(row, diff_change_ns(row))),
                     cell_real(diff_percent(row, row->noise_ns)), cell_text(verdict_name(row)),
                     cell_rounded(before->count), cell_rounded(after->count),
                     cell_rounded(before->total_ns), cell_rounded(after->total_ns),
                     cell_rounded(before->warm_up_ns), cell_rounded(after->warm_up_ns),
                     cell_rounded(row->run_counts[DIFF_BEFORE]),
                     cell_rounded(row->run_counts[DIFF_AFTER]));
}

static void note_count(struct table *table, const struct diff_row *row)
{
    double before = row->sides[DIFF_BEFORE].count;
    double after = row->sides[DIFF_AFTER].count;
    if (diff_is_by_command(row->kind) && before && after && fabs(after - before) > 0.05 * before)
        table_note(table, "%s ran %.0f times before, and %.0f after", row->name, before, after);
}

void diff_fill(struct diff *diff, struct table *table)
{
    FOR_EACH (remark, &diff->remarks.notes)
        table_note(table, "%s", *remark);
    if (diff->sides[DIFF_BEFORE].count == 1 && diff->sides[DIFF_AFTER].count == 1)
        table_note(table, "one run a side shows only the noise within a run; for a firm verdict, "
                          "record three or more a side");
    AUTO(array_free) diff_row_list rows = diff_rows(diff->sides, &diff->items);
    int64_t hidden_count = 0;
    FOR_EACH (row, &rows) {
        if (diff->settings.kind && row->kind != diff->settings.kind)
            continue;
        note_count(table, row);
        if (row->is_small && diff->settings.hides_small)
            hidden_count++;
        else if (!add_row(table, row))
            break;
    }
    if (hidden_count)
        table_note(table,
                   "%s calls and functions under 1%% of the time, or with few samples, are left "
                   "out; --all has them",
                   units_count(hidden_count).text);
}

// One run's wall and CPU time are too unsteady to fail on, unless they are all that there is.
static bool is_gated(const struct diff *diff, const struct diff_row *row, bool has_kernels)
{
    if (diff->settings.kind)
        return row->kind == diff->settings.kind && !row->is_small;
    if (row->kind != DIFF_TOTAL)
        return row->kind == DIFF_KERNEL;
    return strcmp(row->name, DIFF_KERNEL_TIME) == 0 || row->verdict == VERDICT_SLOWER ||
           (!has_kernels && row->verdict != VERDICT_UNAVAILABLE);
}

// Returns false where it has nothing against the row.
static bool describe_failure(const struct diff_row *row, double limit_percent, struct buffer *out)
{
    double percent = diff_percent(row, diff_change_ns(row));
    if (row->verdict == VERDICT_UNAVAILABLE)
        buffer_format(out, "\n  %.150s has no times on one side", row->name);
    else if (row->verdict == VERDICT_MISSING && row->kind == DIFF_KERNEL)
        buffer_format(out, "\n  %.150s no longer runs", row->name);
    else if (row->verdict != VERDICT_SAME && percent > limit_percent && isfinite(percent))
        buffer_format(out, "\n  %.150s is %.1f%% slower", row->name, percent);
    else if (row->verdict != VERDICT_SAME && percent > limit_percent)
        buffer_format(out, "\n  %.150s took no time before", row->name);
    else
        return false;
    return true;
}

bool diff_judge(struct diff *diff, double limit_percent, struct table *notes, struct error *error)
{
    if (diff->has_other_devices)
        return fail_with_remedy(error, "record both sides on one device",
                                "runs on different devices cannot pass or fail a change");
    AUTO(array_free) diff_row_list rows = diff_rows(diff->sides, &diff->items);
    bool has_kernels = false;
    FOR_EACH (row, &rows)
        has_kernels |= row->kind == DIFF_KERNEL;
    AUTO(buffer_free) struct buffer failures = {0};
    size_t judged_count = 0;
    size_t failure_count = 0;
    FOR_EACH (row, &rows) {
        if (!is_gated(diff, row, has_kernels))
            continue;
        judged_count++;
        if (row->verdict == VERDICT_SAME && diff_percent(row, diff_change_ns(row)) > limit_percent)
            table_note(notes,
                       "%s is over the limit but within its noise, so it passes; more runs, or a "
                       "quieter machine, would tell",
                       row->name);
        size_t size = failures.size;
        failure_count += describe_failure(row, limit_percent, &failures);
        if (failure_count > NAMED_FAILURE_LIMIT)
            buffer_truncate(&failures, size);
    }
    if (!judged_count)
        return fail_with_remedy(error, "check --by and --name",
                                "there is nothing to hold to a limit");
    return !failure_count ||
           fail(error, "the limit of %g%% is not met:%s%s", limit_percent, failures.data,
                failure_count > NAMED_FAILURE_LIMIT ? "\n  and more" : "");
}
