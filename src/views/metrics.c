// A row for each dispatch and metric: every counter that was sampled, and then the figures that
// follow from them. Where none was, the usual counters are there as unavailable. After them come
// the modelled metrics of the dispatches that were chosen for a replay.
#include "inspection/replays.h"
#include "model/counter_figures.h"
#include "views/counters.h"

#include <math.h>

enum {
    COMMAND,
    NAME,
    VALUE,
    UNIT,
    SOURCE,
    METHOD,
    REASON
};

static const struct column metric_columns[] = {
    [COMMAND] = {"command_id", COLUMN_INTEGER, "The dispatch, in `commands`"},
    [NAME] = {"name", COLUMN_TEXT, "A counter, or a figure that follows from counters"},
    [VALUE] = {"value", COLUMN_REAL, "NULL where it is unavailable"},
    [UNIT] = {"unit", COLUMN_TEXT, "Of the value"},
    [SOURCE] = {"source", COLUMN_TEXT, "measured, modelled, estimated or unavailable"},
    [METHOD] = {"method", COLUMN_TEXT, "hardware or replay", true},
    [REASON] = {"reason", COLUMN_TEXT, "Why it is in doubt or unavailable, and the remedy", true},
};

struct metric {
    const char *name;
    const char *unit;
    size_t index; // of a counter or a figure
    bool is_figure;
};

struct metric_cursor {
    const struct counted_dispatches *dispatches;
    const struct stored_replays *replays;
    uint64_t hardware_row_count;
    size_t metric_count;
    struct metric metrics[COUNTER_LIMIT + FIGURE_COUNT];
};

static uint64_t open_metrics(void *state, struct model *model)
{
    struct metric_cursor *cursor = state;
    cursor->dispatches = model_counted_dispatches(model);
    const struct counter_samples *samples = cursor->dispatches->samples;
    double known[COUNTER_LIMIT] = {0};
    for (size_t index = 0; index < samples->counters.count; index++) {
        const struct counter *counter = &samples->counters.items[index];
        known[index] = counter->is_sampled || !samples->devices.count ? 1 : NAN;
        if (known[index] == 1)
            cursor->metrics[cursor->metric_count++] =
                (struct metric){counter->name, *counter->unit ? counter->unit : NULL, index};
    }
    const struct counted_device any = {.unit_count = 1, 1, 1};
    for (size_t index = 0; index < FIGURE_COUNT; index++)
        if (!isnan(counts_figure((struct counts){&any, known, 1}, index)))
            cursor->metrics[cursor->metric_count++] =
                (struct metric){figure_kinds[index].name, figure_kinds[index].unit, index, true};
    cursor->replays = model_replays(model);
    cursor->hardware_row_count = cursor->dispatches->all.count * cursor->metric_count;
    return cursor->hardware_row_count + cursor->replays->counts.count * MODELLED_METRIC_COUNT;
}

static const struct stored_replay *replay_in_row(const struct metric_cursor *cursor, uint64_t row,
                                                 size_t *metric)
{
    *metric = (row - cursor->hardware_row_count) % MODELLED_METRIC_COUNT;
    return cursor->replays->counts
        .items[(row - cursor->hardware_row_count) / MODELLED_METRIC_COUNT];
}

static struct cell modelled_cell(const struct metric_cursor *cursor, uint64_t row, size_t column)
{
    size_t metric;
    const struct stored_replay *replay = replay_in_row(cursor, row, &metric);
    double value = replay->tally.values[metric];
    bool is_exact = metric >= METRIC_WORK_ITEMS && !replay->refusal;
    switch (column) {
    case COMMAND:
        return cell_integer(replay->command->id);
    case NAME:
        return cell_text(metric_kinds[metric].name);
    case VALUE:
        return cell_real(value);
    case UNIT:
        return cell_text(metric_kinds[metric].unit);
    case SOURCE:
        return cell_text(isnan(value) ? "unavailable"
                         : is_exact   ? "modelled"
                                      : stored_replay_source(replay));
    case METHOD:
        return cell_text("replay");
    default:
        return cell_text(isnan(value) && !replay->refusal
                             ? metric_absence(metric, replay->bank_count)
                         : is_exact ? NULL
                                    : replay->doubt);
    }
}

static struct cell metric_cell(void *state, uint64_t row, size_t column)
{
    const struct metric_cursor *cursor = state;
    if (row >= cursor->hardware_row_count)
        return modelled_cell(cursor, row, column);
    if (column == METHOD)
        return cell_text("hardware");
    const struct counted_dispatch *dispatch =
        &cursor->dispatches->all.items[row / cursor->metric_count];
    const struct metric *metric = &cursor->metrics[row % cursor->metric_count];
    if (column == COMMAND)
        return cell_integer(dispatch->command->id);
    if (column == NAME || column == UNIT)
        return cell_text(column == NAME ? metric->name : metric->unit);
    struct counts counts = dispatch_counts(dispatch);
    double value = metric->is_figure ? counts_figure(counts, metric->index)
                                     : counts_value(counts, metric->index);
    if (column == VALUE)
        return cell_real(value);
    if (isfinite(value) || dispatch->doubt >= COUNTS_NOT_SAMPLED)
        return cell_text(column == SOURCE ? count_doubt_source(dispatch->doubt)
                                          : counted_reason(cursor->dispatches, dispatch->doubt));
    return cell_text(column == SOURCE ? "unavailable"
                     : dispatch->device->pass_count > 1
                         ? "its pass sampled other dispatches; see `hetscope report counters`"
                         : "the samples show no work to divide by; give it more work");
}

static bool metric_matches(void *state, uint64_t row, const struct filter *filter)
{
    const struct metric_cursor *cursor = state;
    const struct device_command *command;
    const char *name;
    if (row < cursor->hardware_row_count) {
        command = cursor->dispatches->all.items[row / cursor->metric_count].command;
        name = cursor->metrics[row % cursor->metric_count].name;
    } else {
        size_t metric;
        command = replay_in_row(cursor, row, &metric)->command;
        name = metric_kinds[metric].name;
    }
    struct filter unnamed = *filter;
    unnamed.name = NULL;
    return command_matches(command, filter_has_name(filter, name) ? &unnamed : filter);
}

static void add_notes(struct model *model, struct table *table)
{
    counters_add_notes(model, table);
    replays_add_notes(model, &FILTER_ALL, table);
}

const struct view metrics_view = {
    .name = "metrics",
    .summary = "Every counter of every dispatch; --name matches the kernel or the metric",
    .columns = metric_columns,
    .column_count = LENGTH(metric_columns),
    .gap_subject = "counters",
    .rows = &(const struct row_reader){sizeof(struct metric_cursor), open_metrics, NULL,
                                       metric_cell, metric_matches},
    .add_notes = add_notes,
};
