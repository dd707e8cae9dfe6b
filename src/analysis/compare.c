#include "analysis/compare.h"

#include "analysis/text.h"
#include "base/cleanup.h"

#include <math.h>

const struct column compare_columns[] = {
    KERNEL_COLUMNS,
    {"metric", COLUMN_TEXT, "A column of the summary"},
    {"before", COLUMN_COUNT, "In the old version"},
    {"after", COLUMN_COUNT, "In the new one"},
    {"change", COLUMN_COUNT, "After less before"},
    {"verdict", COLUMN_TEXT, "better, worse, same, added or removed"},
};
const size_t compare_column_count = LENGTH(compare_columns);

enum {
    METRIC_OCCUPANCY = FIGURE_COUNT,
    METRIC_INSTRUCTIONS,
};

static const struct metric {
    const char *name;
    int figure;         // an enum figure, or one of the above
    bool is_regression; // getting worse in it is one; a few more registers or bytes are not
} metrics[] = {
    {"vgprs", FIGURE_VGPRS},
    {"sgprs", FIGURE_SGPRS},
    {"spills", FIGURE_VGPR_SPILLS, true},
    {"lds_bytes", FIGURE_LDS_BYTES},
    {"scratch_bytes", FIGURE_SCRATCH_BYTES, true},
    {"code_bytes", FIGURE_CODE_BYTES},
    {"instructions", METRIC_INSTRUCTIONS},
    {"occupancy_percent", METRIC_OCCUPANCY, true},
};

// NaN where there is no such kernel, or no such figure.
static double measure(const struct kernel *kernel, int figure)
{
    if (!kernel)
        return NAN;
    if (figure == METRIC_OCCUPANCY)
        return kernel->occupancy.percent;
    if (figure == METRIC_INSTRUCTIONS)
        return kernel->routine ? (double)kernel->routine->instructions.count : NAN;
    return kernel->figures[figure] == NULL_INTEGER ? NAN : (double)kernel->figures[figure];
}

static bool is_worse(const struct metric *metric, double before, double after)
{
    return metric->figure == METRIC_OCCUPANCY ? after < before : after > before;
}

// Programs of a capture can have kernels of one name, which are paired in their order.
static const struct kernel *find_twin(const struct analysis *own, const struct kernel *kernel,
                                      const struct analysis *other)
{
    size_t earlier_count = 0;
    for (const struct kernel *each = own->kernels.items; each < kernel; each++)
        earlier_count +=
            each->build->target == kernel->build->target && strcmp(each->name, kernel->name) == 0;
    FOR_EACH (each, &other->kernels)
        if (each->build->target == kernel->build->target && strcmp(each->name, kernel->name) == 0 &&
            earlier_count-- == 0)
            return each;
    return NULL;
}

static struct cell cell_figure(double value)
{
    return value == trunc(value) ? cell_integer((int64_t)value) : cell_real(value);
}

static void add_pair(const struct kernel *old, const struct kernel *new, struct table *table)
{
    const struct kernel *either = new ?: old;
    for (const struct metric *metric = metrics; metric < metrics + LENGTH(metrics); metric++) {
        double before = measure(old, metric->figure);
        double after = measure(new, metric->figure);
        if (isnan(before) && isnan(after))
            continue;
        TABLE_ADD(table, cell_text(either->name), cell_text(either->build->target->name),
                  cell_text(metric->name), cell_figure(before), cell_figure(after),
                  cell_figure(after - before),
                  cell_text(isnan(before)                     ? "added"
                            : isnan(after)                    ? "removed"
                            : before == after                 ? "same"
                            : is_worse(metric, before, after) ? "worse"
                                                              : "better"));
    }
}

void compare_fill(const struct analysis *before, const struct analysis *after,
                  const struct analysis_query *query, struct table *table)
{
    FOR_EACH (kernel, &after->kernels)
        if (analysis_query_has(query, kernel->name))
            add_pair(find_twin(after, kernel, before), kernel, table);
    FOR_EACH (kernel, &before->kernels)
        if (analysis_query_has(query, kernel->name) && !find_twin(before, kernel, after))
            add_pair(kernel, NULL, table);
}

bool conditions_parse(const char *text, struct conditions *conditions, struct error *error)
{
    AUTO_FREE char *copy = memory_copy_text(text);
    for (char *rest = copy, *word; (word = strsep(&rest, ","));) {
        const char *bound = text_after(word = text_trim(word), "occupancy");
        char *end = NULL;
        double percent = bound && *bound && strchr("<=:", *bound) ? strtod(bound + 1, &end) : 0;
        if (end && percent > 0 && percent <= 100 && (!*end || strcmp(end, "%") == 0))
            conditions->least_occupancy_percent = percent;
        else if (strcmp(word, "spills") == 0)
            conditions->forbids_spills = true;
        else if (strcmp(word, "scratch") == 0)
            conditions->forbids_scratch = true;
        else if (strcmp(word, "regression") == 0)
            conditions->forbids_regression = true;
        else
            return fail_usage(error,
                              "--fail-on takes spills, scratch, regression or occupancy<N "
                              "with N up to 100, not '%s'",
                              word);
    }
    return true;
}

static void check_range(const struct kernel *kernel, const char *name, double value, double least,
                        double most, struct buffer *breaches)
{
    if (value >= least && value <= most)
        return;
    buffer_format(breaches, "%s on %s: %s ", kernel->name, kernel->build->target->name, name);
    if (isnan(value))
        buffer_append_text(breaches, "is unavailable, so it cannot be checked\n");
    else
        buffer_format(breaches, "is %g, %s %g\n", value, value < least ? "under" : "over",
                      value < least ? least : most);
}

static void check_regression(const struct kernel *old, const struct kernel *new,
                             struct buffer *breaches)
{
    for (const struct metric *metric = metrics; metric < metrics + LENGTH(metrics); metric++) {
        double before = measure(old, metric->figure);
        bool is_floor = metric->figure == METRIC_OCCUPANCY;
        if (metric->is_regression && !isnan(before))
            check_range(new, metric->name, measure(new, metric->figure), is_floor ? before : 0,
                        is_floor ? INFINITY : before, breaches);
    }
}

void conditions_check(const struct conditions *conditions, const struct analysis *before,
                      const struct analysis *after, const struct analysis_query *query,
                      struct buffer *breaches)
{
    FOR_EACH (kernel, &after->kernels) {
        if (!analysis_query_has(query, kernel->name))
            continue;
        if (conditions->forbids_spills)
            check_range(kernel, "spills", measure(kernel, FIGURE_VGPR_SPILLS), 0, 0, breaches);
        if (conditions->forbids_scratch)
            check_range(kernel, "scratch_bytes", measure(kernel, FIGURE_SCRATCH_BYTES), 0, 0,
                        breaches);
        if (conditions->least_occupancy_percent > 0)
            check_range(kernel, "occupancy_percent", kernel->occupancy.percent,
                        conditions->least_occupancy_percent, INFINITY, breaches);
        if (conditions->forbids_regression && before)
            check_regression(find_twin(after, kernel, before), kernel, breaches);
    }
}
