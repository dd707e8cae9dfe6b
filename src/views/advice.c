#include "advice/advice.h"

#include "model/commands.h"
#include "table/units.h"
#include "views/overview.h"

static const struct column finding_columns[] = {
    {"severity", COLUMN_TEXT, "error, warning or info"},
    {"rule", COLUMN_TEXT, "The rule that found it"},
    {"time_ns", COLUMN_DURATION, "Time at stake, estimated; NULL where it is no matter of speed"},
    {"count", COLUMN_COUNT, "Repeats that the finding stands for", true},
    {"site", COLUMN_TEXT, "Where the call was made, or the place in a kernel"},
    {"call_id", COLUMN_INTEGER, "The worst or the first of the calls"},
    {"file", COLUMN_TEXT, "The source file of that call or kernel", true},
    {"line", COLUMN_INTEGER, "Its line there", true},
    {"kernel", COLUMN_TEXT, "The kernel whose source that is", true},
    {"message", COLUMN_TEXT, "The evidence"},
    {"remedy", COLUMN_TEXT, "What to change"},
};

static bool fill_findings(struct model *model, const struct filter *filter, struct table *table,
                          UNUSED struct error *error)
{
    AUTO(advice_free) struct advice advice = advice_find(model, filter);
    FOR_EACH (finding, &advice.findings)
        TABLE_ADD(table, cell_text(severity_name(finding->severity)), cell_text(finding->rule),
                  cell_integer(finding->time_ns), cell_integer(finding->count),
                  cell_text(finding->site), cell_integer(finding->call_id),
                  cell_text(finding->file), cell_integer(finding->line), cell_text(finding->kernel),
                  cell_text(finding->message), cell_text(finding->remedy));
    return true;
}

const struct view advice_view = {
    .name = "advice",
    .table_name = "findings",
    .summary = "What to change, the most time at stake first; --name takes a rule",
    .columns = finding_columns,
    .column_count = LENGTH(finding_columns),
    .gap_subject = "opencl",
    .fill = fill_findings,
    .add_notes = commands_add_notes,
    .layout = LAYOUT_PARAGRAPHS,
};

// The first finding of each rule, so that one rule cannot fill the section.
void overview_add_advice(struct overview *overview)
{
    if (!capture_row_count(overview->model->capture, &calls_table))
        return;
    struct filter unnamed = *overview->filter;
    unnamed.name = NULL;
    AUTO(advice_free) struct advice advice = advice_find(overview->model, &unnamed);
    AUTO(intern_free) struct intern_set rules = {0};
    for (enum severity severity = SEVERITY_ERROR; severity >= SEVERITY_WARNING; severity--) {
        FOR_EACH (finding, &advice.findings) {
            size_t shown_count = rules.entries.count;
            if (finding->severity != severity || shown_count == OVERVIEW_ROWS_PER_SECTION ||
                intern_text(&rules, finding->rule) < shown_count)
                continue;
            AUTO_FREE char *item =
                finding->time_ns == NULL_INTEGER
                    ? memory_copy_text(finding->rule)
                    : memory_format("%s, %s", finding->rule, units_duration(finding->time_ns).text);
            overview_add(overview,
                         (struct overview_row){item, .detail = finding->message,
                                               .call_id = cell_integer(finding->call_id)});
        }
    }
}
