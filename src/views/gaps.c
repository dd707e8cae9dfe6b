#include "model/commands.h"
#include "views/view.h"

static const struct column gap_columns[] = {
    {"subject", COLUMN_TEXT, "The kind of measurement: opencl, cpu, power, counters..."},
    {"count", COLUMN_COUNT, "How many were lost, where that can be counted"},
    {"reason", COLUMN_TEXT, "What is missing, and why"},
    {"remedy", COLUMN_TEXT, "How to get it next time"},
};

static void add_gap(const struct gap *gap, const struct filter *filter, struct table *table)
{
    if (filter_has_name(filter, gap->subject))
        TABLE_ADD(table, cell_text(gap->subject), cell_integer(gap->count), cell_text(gap->reason),
                  cell_text(gap->remedy));
}

static bool fill_gaps(struct model *model, const struct filter *filter, struct table *table,
                      UNUSED struct error *error)
{
    FOR_EACH (gap, &model_run(model)->gaps)
        add_gap(gap, filter, table);
    FOR_EACH (gap, &model_commands(model)->gaps)
        add_gap(gap, filter, table);
    return true;
}

const struct view gaps_view = {
    .name = "gaps",
    .summary = "What was not measured, why, and the remedy",
    .columns = gap_columns,
    .column_count = LENGTH(gap_columns),
    .fill = fill_gaps,
};
