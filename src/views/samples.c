#include "model/samples.h"
#include "model/stacks.h"
#include "views/view.h"

// In the order of samples_table, whose columns these are, and then one more.
static const struct column sample_columns[] = {
    {"time_ns", COLUMN_TIME, "When it was taken"},
    {"pid", COLUMN_INTEGER, "Process"},
    {"tid", COLUMN_INTEGER, "Thread"},
    {"cpu", COLUMN_INTEGER, "Core"},
    {"event", COLUMN_TEXT, "What was being counted"},
    {"weight", COLUMN_COUNT, "How much of the event it stands for: nanoseconds of a clock"},
    {"stack_id", COLUMN_INTEGER, "Its row in stacks"},
    {"data_address", COLUMN_ADDRESS, "Of a precise load or store", true},
    {"latency_cycles", COLUMN_COUNT, "Of a precise load or fetch", true},
    {"data_source", COLUMN_ADDRESS, "The kernel's perf_mem_data_src", true},
    {"traits", COLUMN_INTEGER, "What instruction-based sampling says of the operation", true},
    {"function", COLUMN_TEXT, "The innermost function; --name matches this"},
};

#define SAMPLE_FUNCTION (LENGTH(sample_columns) - 1)

struct sample_cursor {
    struct model *model;
    const struct sampled_events *events;
    struct scan scan;
};

static uint64_t open_samples(void *cursor, struct model *model)
{
    *(struct sample_cursor *)cursor = (struct sample_cursor){
        model, model_sampled_events(model), scan_open(model->capture, &samples_table)};
    return capture_row_count(model->capture, &samples_table);
}

static void close_samples(void *cursor)
{
    scan_close(&((struct sample_cursor *)cursor)->scan);
}

static int64_t stored(struct sample_cursor *cursor, uint64_t row, size_t column)
{
    return scan_integer(&cursor->scan, column, scan_seek_row(&cursor->scan, row));
}

static const struct sampled_event *event_of(struct sample_cursor *cursor, uint64_t row)
{
    const struct sampled_events *events = cursor->events;
    return &events->all.items[sampled_event_checked(events, stored(cursor, row, SAMPLE_EVENT))];
}

static const char *function_of(struct sample_cursor *cursor, uint64_t row)
{
    const struct stacks *stacks = model_stacks(cursor->model);
    uint32_t stack = stacks_checked_id(stacks, stored(cursor, row, SAMPLE_STACK));
    return stacks_function_name(stacks, stacks_innermost(stacks, stack)->function);
}

static struct cell sample_cell(void *cursor, uint64_t row, size_t column)
{
    switch (column) {
    case SAMPLE_EVENT:
        return cell_text(event_of(cursor, row)->name);
    case SAMPLE_WEIGHT:
        return cell_integer(
            sampled_event_weight(event_of(cursor, row), stored(cursor, row, column)));
    case SAMPLE_STACK:
        return cell_integer(stored(cursor, row, column) ?: NULL_INTEGER);
    case SAMPLE_FUNCTION:
        return cell_text(function_of(cursor, row));
    default:
        return cell_integer(stored(cursor, row, column));
    }
}

static bool sample_matches(void *cursor, uint64_t row, const struct filter *filter)
{
    int64_t time_ns = GREATER(stored(cursor, row, SAMPLE_TIME), 0);
    return filter_has_span(filter, time_ns, time_ns) &&
           filter_has_thread(filter, stored(cursor, row, SAMPLE_PID),
                             stored(cursor, row, SAMPLE_TID)) &&
           (!filter->event || strcasecmp(filter->event, event_of(cursor, row)->name) == 0) &&
           (!filter->name || filter_has_name(filter, function_of(cursor, row)));
}

const struct view samples_view = {
    .name = "samples",
    .summary = "Every CPU sample",
    .columns = sample_columns,
    .column_count = LENGTH(sample_columns),
    .gap_subject = "cpu",
    .rows = &(const struct row_reader){sizeof(struct sample_cursor), open_samples, close_samples,
                                       sample_cell, sample_matches},
};
