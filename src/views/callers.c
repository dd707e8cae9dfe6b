// The edges of the call graph, seen from either end.
#include "views/cpu_profile.h"
#include "views/view.h"

// clang-format off
#define EDGE_COLUMNS(other, help) { \
    {"total_percent", COLUMN_PERCENT, "Share of all samples that have this call on their stack"}, \
    {"of_function_percent", COLUMN_PERCENT, "The same, as a share of the function's total"}, \
    {"samples", COLUMN_COUNT, "Those samples; a recursive call counts once in each"}, \
    {"total_ns", COLUMN_DURATION, "The time that they stand for, where the event is a clock"}, \
    {"function", COLUMN_TEXT, "--name matches this"}, \
    {other, COLUMN_TEXT, help}, \
    {"module", COLUMN_TEXT, "The function's module", true}, \
    {other "_module", COLUMN_TEXT, "The " other "'s module", true}, \
}
// clang-format on

static const struct column caller_columns[] = EDGE_COLUMNS("caller", "What called it");
static const struct column callee_columns[] = EDGE_COLUMNS("callee", "What it called");

struct edge_choice {
    bool shows_callers;
    const bool *is_chosen;
};

// The chosen function in the upper half, and the other end in the lower.
static uint64_t edge_key(void *context, const struct location *caller,
                         const struct location *location)
{
    const struct edge_choice *choice = context;
    if (!caller)
        return TALLY_SKIP;
    uint64_t function = choice->shows_callers ? location->function : caller->function;
    uint64_t other = choice->shows_callers ? caller->function : location->function;
    return choice->is_chosen[function] ? function << 32 | other : TALLY_SKIP;
}

static int compare_edges(const void *first_item, const void *second_item, void *function_totals)
{
    const struct tally_entry *first = first_item;
    const struct tally_entry *second = second_item;
    const struct share *totals = function_totals;
    return share_compare(totals[first->key >> 32], totals[second->key >> 32])
               ?: COMPARE(first->key >> 32, second->key >> 32)
               ?: share_compare(first->total, second->total) ?: COMPARE(first->key, second->key);
}

static bool fill_edges(struct model *model, const struct filter *filter, bool shows_callers,
                       struct table *table, struct error *error)
{
    AUTO(profile_free) struct profile profile = {0};
    if (!cpu_view_profile(model, filter, table, &profile, error))
        return false;
    cpu_view_note_stacks(&profile, table);
    const struct stacks *stacks = profile.stacks;
    AUTO_FREE bool *is_chosen = profile_choose_functions(&profile, filter);
    AUTO_FREE struct share *totals = memory_allocate(stacks->functions.count, sizeof *totals);
    AUTO(array_free) struct tally functions = profile_tally_functions(&profile);
    bool has_match = false;
    FOR_EACH (entry, &functions) {
        totals[entry->key] = entry->total;
        has_match |= is_chosen[entry->key];
    }
    if (!has_match)
        cpu_view_note_no_match(&profile, filter, table);
    AUTO(array_free)
    struct tally edges =
        profile_tally(&profile, edge_key, &(struct edge_choice){shows_callers, is_chosen});
    if (edges.count)
        qsort_r(edges.items, edges.count, sizeof *edges.items, compare_edges, totals);
    FOR_EACH (edge, &edges) {
        uint32_t function = edge->key >> 32;
        uint32_t other = (uint32_t)edge->key;
        if (!TABLE_ADD(table, share_percent(edge->total, profile.whole),
                       share_percent(edge->total, totals[function]),
                       cell_integer(edge->total.samples), profile_time(&profile, edge->total),
                       cell_text(stacks_function_name(stacks, function)),
                       cell_text(stacks_function_name(stacks, other)),
                       cell_text(stacks_module_of(stacks, function)->name),
                       cell_text(stacks_module_of(stacks, other)->name)))
            break;
    }
    return true;
}

static bool fill_callers(struct model *model, const struct filter *filter, struct table *table,
                         struct error *error)
{
    return fill_edges(model, filter, true, table, error);
}

static bool fill_callees(struct model *model, const struct filter *filter, struct table *table,
                         struct error *error)
{
    return fill_edges(model, filter, false, table, error);
}

const struct view callers_view = {
    .name = "callers",
    .summary = "Who calls a function (--name), by CPU samples",
    .columns = caller_columns,
    .column_count = LENGTH(caller_columns),
    .gap_subject = "cpu symbols",
    .fill = fill_callers,
};

const struct view callees_view = {
    .name = "callees",
    .summary = "What a function (--name) calls, by CPU samples",
    .columns = callee_columns,
    .column_count = LENGTH(callee_columns),
    .gap_subject = "cpu symbols",
    .fill = fill_callees,
};
