// A row for each replayed dispatch, source line and modelled metric that is not 0 there.
#include "inspection/replays.h"
#include "views/counters.h"

#include <math.h>

static const struct column line_metric_columns[] = {
    {"command_id", COLUMN_INTEGER, "The dispatch, in `commands`"},
    {"kernel", COLUMN_TEXT, "Kernel function"},
    {"file", COLUMN_TEXT, "The program's source, or a header"},
    {"line", COLUMN_INTEGER, "NULL for what the compiler puts on no line"},
    {"name", COLUMN_TEXT, "As in `metrics`"},
    {"value", COLUMN_REAL, "The lines' counts add up to the dispatch's"},
    {"unit", COLUMN_TEXT, "Of the value"},
    {"source", COLUMN_TEXT, "modelled, or estimated from a sample of the groups"},
};

static bool add_line(const struct stored_replay *replay, const struct tallied_line *line,
                     const struct filter *filter, struct table *table)
{
    for (size_t metric = 0; metric < METRIC_WORK_ITEMS; metric++) {
        const struct metric_kind *kind = &metric_kinds[metric];
        double value = line->tally.values[metric];
        if (isnan(value) || (value == 0 && metric < REPLAY_COUNTER_COUNT) ||
            !(filter_has_name(filter, replay->kernel) || filter_has_name(filter, kind->name)))
            continue;
        if (!TABLE_ADD(table, cell_integer(replay->command->id), cell_text(replay->kernel),
                       cell_text(line->file ? line->file->name : NULL),
                       cell_integer(line->line ?: NULL_INTEGER), cell_text(kind->name),
                       cell_real(value), cell_text(kind->unit),
                       cell_text(stored_replay_source(replay))))
            return false;
    }
    return true;
}

static bool fill_line_metrics(struct model *model, const struct filter *filter, struct table *table,
                              UNUSED struct error *error)
{
    struct filter unnamed = *filter;
    unnamed.name = NULL;
    replays_add_notes(model, &unnamed, table);
    FOR_EACH (replay, &model_replays(model)->counts) {
        if (!command_matches((*replay)->command, &unnamed))
            continue;
        FOR_EACH (line, &(*replay)->lines)
            if (!add_line(*replay, line, filter, table))
                return true;
    }
    return true;
}

const struct view line_metrics_view = {
    .name = "line-metrics",
    .table_name = "line_metrics",
    .summary = "Every modelled counter of every line; --name matches the kernel or the metric",
    .columns = line_metric_columns,
    .column_count = LENGTH(line_metric_columns),
    .gap_subject = MODELLED_GAP_SUBJECTS,
    .fill = fill_line_metrics,
    .add_notes = modelled_counters_add_notes,
};
