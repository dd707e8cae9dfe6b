#include "exchange/diff_rows.h"

#include "exchange/statistics.h"

#include <math.h>

#define FEW_SAMPLES 5
#define SMALL_SHARE 0.01
// Two runs of one program differ by this much even on a quiet GPU, however steady each one is.
#define LEAST_NOISE_SHARE 0.01

struct side_summary {
    struct moments values;
    bool has_item;
    bool could_have_item;
};

static struct side_summary summarize(const diff_run_list *runs, size_t item, enum diff_kind kind,
                                     struct diff_figure *mean)
{
    struct side_summary side = {0};
    struct moments spreads = {0}, totals = {0}, warm_ups = {0}, counts = {0};
    FOR_EACH (run, runs) {
        const struct diff_figure *figure = diff_run_figure(run, item);
        side.has_item |= figure != NULL;
        side.could_have_item |= run->has_kind[kind];
        // A run that never made a call spent no time in it; one without a kernel says nothing.
        const struct diff_figure none = {diff_is_by_command(kind) ? NAN : 0, 0, 0, NAN, 0};
        if (!figure && !run->has_kind[kind])
            continue;
        figure = figure ?: &none;
        moments_add(&side.values, figure->value_ns);
        moments_add(&spreads, figure->spread_ns);
        moments_add(&totals, figure->total_ns);
        moments_add(&warm_ups, figure->warm_up_ns);
        moments_add(&counts, figure->count);
    }
    *mean =
        (struct diff_figure){moments_mean(&side.values), moments_mean(&spreads),
                             moments_mean(&totals), moments_mean(&warm_ups), moments_mean(&counts)};
    return side;
}

static void judge(struct diff_row *row, const struct side_summary sides[2])
{
    const struct diff_figure *figures = row->sides;
    double change_ns = diff_change_ns(row);
    bool has_runs = sides[DIFF_BEFORE].values.count > 1 || sides[DIFF_AFTER].values.count > 1;
    // More dispatches do not narrow the noise of one run: they share its clocks, caches and load.
    row->noise_ns = has_runs
                        ? moments_margin(&sides[DIFF_BEFORE].values, &sides[DIFF_AFTER].values)
                        : 2 * hypot(figures[DIFF_BEFORE].spread_ns, figures[DIFF_AFTER].spread_ns);
    if (!has_runs && row->noise_ns < LEAST_NOISE_SHARE * figures[DIFF_BEFORE].value_ns)
        row->noise_ns = LEAST_NOISE_SHARE * figures[DIFF_BEFORE].value_ns;
    if (isnan(change_ns))
        row->noise_ns = NAN;
    // A function without samples may merely have been missed.
    bool is_certain = row->kind != DIFF_FUNCTION;
    if (is_certain && !sides[DIFF_AFTER].has_item && sides[DIFF_AFTER].could_have_item)
        row->verdict = VERDICT_MISSING;
    else if (is_certain && !sides[DIFF_BEFORE].has_item && sides[DIFF_BEFORE].could_have_item)
        row->verdict = VERDICT_ADDED;
    else if (isnan(change_ns))
        row->verdict = VERDICT_UNAVAILABLE;
    else if (change_ns == 0 || fabs(change_ns) <= row->noise_ns)
        row->verdict = VERDICT_SAME;
    else if (isnan(row->noise_ns))
        row->verdict = VERDICT_UNSURE;
    else if (has_runs)
        row->verdict = change_ns > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
    else
        row->verdict = change_ns > 0 ? VERDICT_LIKELY_SLOWER : VERDICT_LIKELY_FASTER;
}

static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

static int compare_rows(const void *first_item, const void *second_item)
{
    const struct diff_row *first = first_item;
    const struct diff_row *second = second_item;
    if (first->kind != second->kind)
        return COMPARE(first->kind, second->kind);
    if (first->kind == DIFF_TOTAL)
        return strcmp(second->name, first->name);
    return COMPARE(second->stake_ns, first->stake_ns) ?: strcmp(first->name, second->name);
}

static void mark_small(diff_row_list *rows)
{
    double totals_ns[DIFF_KIND_COUNT][2] = {0};
    FOR_EACH (row, rows)
        for (int side = DIFF_BEFORE; side <= DIFF_AFTER; side++)
            totals_ns[row->kind][side] += or_zero(row->sides[side].total_ns);
    FOR_EACH (row, rows) {
        row->is_small = row->kind == DIFF_CALL || row->kind == DIFF_FUNCTION;
        for (int side = DIFF_BEFORE; side <= DIFF_AFTER; side++)
            row->is_small &=
                !(row->sides[side].total_ns > SMALL_SHARE * totals_ns[row->kind][side]);
        // In a short run, a single sample is over that share.
        row->is_small |= row->kind == DIFF_FUNCTION && row->verdict == VERDICT_SAME &&
                         !(row->sides[DIFF_BEFORE].count >= FEW_SAMPLES) &&
                         !(row->sides[DIFF_AFTER].count >= FEW_SAMPLES);
    }
}

diff_row_list diff_rows(const diff_run_list sides[2], const struct intern_set *items)
{
    diff_row_list rows = {0};
    for (size_t item = 0; item < items->entries.count; item++) {
        const char *key = interned_text(items, item);
        struct diff_row row = {(enum diff_kind)key[0], key + 1};
        struct side_summary summaries[2];
        for (int side = DIFF_BEFORE; side <= DIFF_AFTER; side++) {
            summaries[side] = summarize(&sides[side], item, row.kind, &row.sides[side]);
            row.run_counts[side] = summaries[side].values.count;
        }
        if (!summaries[DIFF_BEFORE].has_item && !summaries[DIFF_AFTER].has_item)
            continue;
        judge(&row, summaries);
        row.stake_ns = fabs(or_zero(row.sides[DIFF_AFTER].total_ns) -
                            or_zero(row.sides[DIFF_BEFORE].total_ns));
        array_push(&rows, row);
    }
    mark_small(&rows);
    array_sort(&rows, compare_rows);
    return rows;
}
