#include "model/calls.h"

#include "views/view.h"

enum {
    ID,
    PID,
    TID,
    API,
    NAME,
    START,
    END,
    DURATION,
    STATUS,
    STATUS_NAME,
    STACK,
    ARGS
};

static const struct column call_columns[] = {
    [ID] = {"id", COLUMN_INTEGER, "The call"},
    [PID] = {"pid", COLUMN_INTEGER, "Process", true},
    [TID] = {"tid", COLUMN_INTEGER, "Thread"},
    [API] = {"api", COLUMN_TEXT, "The API that the function belongs to", true},
    [NAME] = {"name", COLUMN_TEXT, "API function"},
    [START] = {"start_ns", COLUMN_TIME, "When it was called"},
    [END] = {"end_ns", COLUMN_TIME, "When it returned; NULL if it never did", true},
    [DURATION] = {"duration_ns", COLUMN_DURATION, "Time inside it"},
    [STATUS] = {"status", COLUMN_INTEGER, "Error code; 0 is success", true},
    [STATUS_NAME] = {"status_name", COLUMN_TEXT, "The same by name"},
    [STACK] = {"stack_id", COLUMN_INTEGER, "Its caller, in `stacks`", true},
    [ARGS] = {"args", COLUMN_TEXT, "Its arguments, and what it made"},
};

// A join hops between the chunks of threads that ran side by side, so several are kept unpacked.
#define READER_LIMIT 32

struct call_cursor {
    struct model *model;
    struct filter all;
    struct call_reader readers[READER_LIMIT];
    size_t load_count;
    struct call_reader *current;
    uint64_t row;
    const struct filter *named; // the filter that `is_named` was set from
    bool *is_named;             // by function index
    char status[24];
};

static uint64_t open_calls(void *memory, struct model *model)
{
    struct call_cursor *cursor = memory;
    cursor->model = model;
    cursor->all = FILTER_ALL;
    cursor->readers[0] = call_reader_open(model, &cursor->all);
    cursor->current = cursor->readers;
    return capture_row_count(model->capture, &calls_table);
}

static void close_calls(void *memory)
{
    struct call_cursor *cursor = memory;
    for (size_t index = 0; index < READER_LIMIT; index++)
        call_reader_close(&cursor->readers[index]);
    free(cursor->is_named);
}

static bool holds(const struct call_reader *reader, uint64_t row)
{
    return row - reader->scan.first_row < reader->scan.row_count;
}

static struct call_reader *choose_reader(struct call_cursor *cursor, uint64_t row)
{
    for (size_t index = 0; index < READER_LIMIT; index++)
        if (holds(&cursor->readers[index], row))
            return &cursor->readers[index];
    if (row - cursor->row <= 1)
        return cursor->current;
    struct call_reader *oldest = &cursor->readers[++cursor->load_count % READER_LIMIT];
    if (!oldest->model)
        *oldest = call_reader_open(cursor->model, &cursor->all);
    return oldest;
}

static struct call_reader *reader_at(struct call_cursor *cursor, uint64_t row)
{
    if (UNLIKELY(!holds(cursor->current, row)))
        cursor->current = choose_reader(cursor, row);
    cursor->row = row;
    cursor->current->row = scan_seek_row(&cursor->current->scan, row);
    return cursor->current;
}

static struct cell call_cell(void *memory, uint64_t table_row, size_t column)
{
    struct call_cursor *cursor = memory;
    struct call_reader *reader = reader_at(cursor, table_row);
    struct scan *scan = &reader->scan;
    size_t row = reader->row;
    switch (column) {
    case ID:
        return cell_integer(scan_integer(scan, CALL_ID, row));
    case PID:
        return cell_integer(
            objects_process(reader->objects, scan_integer(scan, CALL_PROCESS, row))->pid);
    case TID:
        return cell_integer(scan_integer(scan, CALL_TID, row));
    case API:
        return cell_text(call_reader_function(reader)->api);
    case NAME:
        return cell_text(call_reader_function(reader)->name);
    case START:
        return cell_integer(call_reader_span(reader).start_ns);
    case END:
        return cell_integer(call_reader_span(reader).end_ns);
    case DURATION:
        return cell_integer(call_reader_duration_ns(reader));
    case STATUS:
        return cell_integer(scan_integer(scan, CALL_STATUS, row));
    case STATUS_NAME:
        return cell_text(call_status_text(scan_integer(scan, CALL_STATUS, row), cursor->status));
    case STACK:
        return cell_integer(scan_integer(scan, CALL_STACK, row) ?: NULL_INTEGER);
    default:
        return cell_text(call_reader_arguments(reader));
    }
}

static bool call_matches(void *memory, uint64_t table_row, const struct filter *filter)
{
    struct call_cursor *cursor = memory;
    struct call_reader *reader = reader_at(cursor, table_row);
    if (cursor->named != filter) {
        free(cursor->is_named);
        cursor->is_named = functions_named(reader->functions, filter);
        cursor->named = filter;
    }
    return cursor->is_named[call_reader_function(reader)->index] &&
           call_reader_is_in(reader, filter);
}

const struct view calls_view = {
    .name = "calls",
    .summary = "Every API call in time order, with its arguments",
    .columns = call_columns,
    .column_count = LENGTH(call_columns),
    .gap_subject = "opencl opengl",
    .time_column = START,
    .rows = &(const struct row_reader){sizeof(struct call_cursor), open_calls, close_calls,
                                       call_cell, call_matches},
};
