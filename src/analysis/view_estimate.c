#include "analysis/estimate.h"
#include "analysis/flow.h"
#include "analysis/views.h"
#include "base/cleanup.h"

#include <math.h>

static const struct column columns[] = {
    KERNEL_COLUMNS,
    {"cycles_all", COLUMN_COUNT,
     "Cycles to issue one wave's instructions, with every branch taken"},
    {"cycles_typical", COLUMN_COUNT, "With each taken half of the time"},
    {"cycles_none", COLUMN_COUNT, "On the cheapest way through"},
    {"card", COLUMN_TEXT, "What the time is for"},
    {"time_ns", COLUMN_DURATION, "Of the whole launch"},
    {"bound_by", COLUMN_TEXT, "arithmetic, memory or latency"},
    {"arithmetic_ns", COLUMN_DURATION, "If only arithmetic took time", true},
    {"memory_ns", COLUMN_DURATION, "If only moving data did", true},
    {"latency_ns", COLUMN_DURATION, "If only waiting for results did", true},
    {"source", COLUMN_TEXT, "Always estimated, or unavailable"},
    {"assumptions", COLUMN_TEXT, "What was guessed", true},
};

static void add_clause(struct buffer *out, const char *clause)
{
    buffer_format(out, "%s%s", out->size ? "; " : "", clause);
}

static void list_assumptions(const struct kernel *kernel, const struct card *card,
                             const struct estimate *estimate, struct buffer *out)
{
    FOR_EACH (remark, &kernel->remarks)
        if (strcmp(remark->key, "assumption") == 0)
            add_clause(out, remark->text);
    if (!estimate->bound_by) {
        const struct kernel_launch *launch = job_find_launch(kernel->build->job, kernel->name);
        if (!launch || !launch->size.global[0])
            add_clause(out, "a time needs --global, with --local and --arg");
        else if (!(kernel->occupancy.percent > 0))
            add_clause(out, "there is no time without an occupancy above 0");
        return;
    }
    add_clause(out, "data that fits half of the last cache is there already");
    if (!card->is_checked)
        add_clause(out, "the model has not been checked on this card");
}

static struct cell cell_rounded(double value)
{
    return value > 0 && value < 9e18 ? cell_integer(llround(value)) : cell_null();
}

static bool add_row(const struct kernel *kernel, const struct analysis_query *query,
                    struct table *table)
{
    const struct target *target = kernel->build->target;
    const struct card *card = query->card && strcmp(query->card->target, target->name) == 0
                                  ? query->card
                                  : card_of_target(target);
    int64_t trips = kernel->build->job->settings.assumed_trips;
    struct path_cycles cycles = flow_path_cycles(kernel->routine, trips);
    struct estimate estimate = estimate_launch(kernel, card);
    AUTO(buffer_free) struct buffer assumptions = {0};
    if (!card) {
        add_clause(&assumptions, "there is no model of this target's speed");
    } else {
        if (cycles.loop_count)
            buffer_format(&assumptions, "cycles count each loop %ld times (--trips)", trips);
        list_assumptions(kernel, card, &estimate, &assumptions);
    }
    if (assumptions.size)
        table_note(table, "%s on %s: %s", kernel->name, target->name, assumptions.data);
    return TABLE_ADD(table, cell_text(kernel->name), cell_text(target->name),
                     cell_rounded(cycles.all), cell_rounded(cycles.typical),
                     cell_rounded(cycles.none), cell_text(estimate.bound_by ? card->name : NULL),
                     cell_rounded(estimate.time_ns), cell_text(estimate.bound_by),
                     cell_real(round(estimate.arithmetic_ns)), cell_real(round(estimate.memory_ns)),
                     cell_real(round(estimate.latency_ns)),
                     cell_text(card ? "estimated" : "unavailable"), cell_text(assumptions.data));
}

static void fill(struct analysis *analysis, const struct analysis_query *query, struct table *table)
{
    FOR_EACH (kernel, &analysis->kernels)
        if (kernel->routine && analysis_query_has(query, kernel->name) &&
            !add_row(kernel, query, table))
            return;
}

const struct analysis_view analysis_estimate_view = {
    "estimate", "Cycles for a wave; with --global, the launch's time on a card and what bounds it",
    columns,    LENGTH(columns),
    false,      fill};
