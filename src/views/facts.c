#include "model/run.h"
#include "views/view.h"

static const struct column fact_columns[] = {
    {"name", COLUMN_TEXT, "What the fact is about"},
    {"value", COLUMN_TEXT, "Its value when the capture was made"},
};

static bool fill_facts(struct model *model, const struct filter *filter, struct table *table,
                       UNUSED struct error *error)
{
    FOR_EACH (fact, &model_run(model)->facts)
        if (filter_has_name(filter, fact->name) &&
            !TABLE_ADD(table, cell_text(fact->name), cell_text(fact->value)))
            break;
    return true;
}

const struct view facts_view = {
    .name = "facts",
    .summary = "The command, the machine and the settings of the run",
    .columns = fact_columns,
    .column_count = LENGTH(fact_columns),
    .fill = fill_facts,
};
