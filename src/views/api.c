#include "model/call_totals.h"
#include "views/overview.h"

static const struct column api_columns[] = {
    {"name", COLUMN_TEXT, "API function"},
    {"calls", COLUMN_COUNT, "Times it was called"},
    {"errors", COLUMN_COUNT, "Calls that returned an error"},
    {"total_ns", COLUMN_DURATION, "Time inside it, summed over threads"},
    {"share_percent", COLUMN_PERCENT, "Of the time in all the calls shown"},
    {"mean_ns", COLUMN_DURATION, "Mean of the calls that returned"},
    {"min_ns", COLUMN_DURATION, "The shortest call", true},
    {"max_ns", COLUMN_DURATION, "The longest call"},
    {"unfinished", COLUMN_COUNT, "Calls that never returned", true},
    {"api", COLUMN_TEXT, "The API that it belongs to", true},
    {"call_id", COLUMN_INTEGER, "The longest call", true},
};

static bool fill_api(struct model *model, const struct filter *filter, struct table *table,
                     UNUSED struct error *error)
{
    AUTO(array_free) call_totals totals = call_totals_find(model, filter);
    int64_t whole_ns = 0;
    FOR_EACH (total, &totals)
        amount_add(&whole_ns, total->total_ns);
    FOR_EACH (total, &totals) {
        TABLE_ADD(table, cell_text(total->function->name), cell_integer(total->count),
                  cell_integer(total->error_count), cell_integer(total->total_ns),
                  cell_ratio(total->total_ns, whole_ns, 100),
                  cell_mean(total->total_ns, total->count - total->unfinished_count),
                  cell_integer(total->shortest_ns), cell_integer(total->longest_ns),
                  cell_integer(total->unfinished_count), cell_text(total->function->api),
                  cell_integer(total->longest_call_id));
        if (total->unfinished_count)
            table_note(table, "a call of %s never returned, and adds no time",
                       total->function->name);
    }
    return true;
}

const struct view api_view = {
    .name = "api",
    .summary = "Host time by API function",
    .columns = api_columns,
    .column_count = LENGTH(api_columns),
    .gap_subject = "opencl opengl",
    .fill = fill_api,
};

void overview_add_calls(struct overview *overview)
{
    AUTO(array_free) call_totals totals = call_totals_find(overview->model, overview->filter);
    FOR_EACH (total, &totals) {
        if (total - totals.items < OVERVIEW_ROWS_PER_SECTION)
            overview_add_timed(
                overview, total->function->name, total->total_ns, total->count,
                total->total_ns > model_run(overview->model)->duration_ns ? "threads summed" : NULL,
                total->longest_call_id);
        if (total->unfinished_count)
            table_note(overview->table, "a call of %s never returned", total->function->name);
    }
}
