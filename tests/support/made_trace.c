#include "support/unit.h"

#include "support/made_trace.h"

#include "api/calls.h"
#include "query/query.h"
#include "table/kept.h"
#include "table/units.h"

struct made_trace made_trace_start(void)
{
    struct made_trace trace = {.device_ahead_ns = UINT64_C(1800000000000000000)};
    trace.fd = unit_temporary_file(trace.path);
    trace.writer = capture_writer_new(trace.fd, "made");
    for (size_t id = 0; id < opencl_call_count; id++)
        CAPTURE_APPEND(trace.writer, &functions_table, {(int64_t)id}, {STORED_TEXT("opencl")},
                       {STORED_TEXT(opencl_calls[id].name)},
                       {STORED_TEXT(opencl_calls[id].parameters)});
    made_process(&trace, 1);
    return trace;
}

void made_trace_free(struct made_trace *trace)
{
    model_close_at_exit(&trace->model);
    capture_writer_free(trace->writer);
    buffer_free(&trace->answer);
    close(trace->fd);
}

void made_process(struct made_trace *trace, int64_t id)
{
    trace->process = id;
    CAPTURE_APPEND(trace->writer, &processes_table, {id}, {id * 100}, {1}, {0},
                   {STORED_TEXT("made")});
    made_object(trace, OBJECT_DEVICE, 1, 0, 0, 0, "the device");
    made_object(trace, OBJECT_CONTEXT, 1, 1, 0, 0, "");
    made_object(trace, OBJECT_QUEUE, 1, 1, 1, 0, "");
    made_object(trace, OBJECT_QUEUE, 2, 1, 1, 0, "");
    made_object(trace, OBJECT_MEMORY, 1, 1, 0, 4096, "Buffer");
    made_object(trace, OBJECT_MEMORY, 2, 1, 0, 1024, "Buffer");
    made_object(trace, OBJECT_PROGRAM, 1, 1, 0, 0, "source");
    made_object(trace, OBJECT_KERNEL, 1, 1, 0, 0, "scale");
}

void made_object(struct made_trace *trace, enum object_kind kind, int64_t number, int64_t parent,
                 int64_t related, int64_t size_bytes, const char *name)
{
    CAPTURE_APPEND(trace->writer, &objects_table, {trace->process}, {kind},
                   {number}, [OBJECT_PARENT] = {parent}, {related},
                   {size_bytes}, [OBJECT_NAME] = {STORED_TEXT(name)});
}

void made_property(struct made_trace *trace, enum object_kind kind, int64_t number,
                   const char *name, const char *value)
{
    CAPTURE_APPEND(trace->writer, &properties_table, {trace->process}, {kind}, {number}, {0},
                   {STORED_TEXT(name)}, {STORED_TEXT(value)});
}

int64_t made_call(struct made_trace *trace, const char *function, int64_t start_ns,
                  int64_t duration_ns, int64_t status)
{
    CAPTURE_APPEND(trace->writer, &calls_table, {++trace->call_count}, {trace->process},
                   {trace->process * 100}, {opencl_call_named(function) - opencl_calls}, {start_ns},
                   {duration_ns}, {status});
    return trace->call_count;
}

void made_command(struct made_trace *trace, struct made_command command)
{
    bool is_kernel = command.kind == KIND_KERNEL;
    const char *function = is_kernel                   ? "clEnqueueNDRangeKernel"
                           : command.kind == KIND_READ ? "clEnqueueReadBuffer"
                                                       : "clEnqueueWriteBuffer";
    int64_t call_duration_ns = command.call_duration_ns ?: 1000;
    int64_t call_id = made_call(trace, function, command.call_ns, call_duration_ns, 0);
    int64_t shape[] = {command.global_size ?: 1024, command.local_size, 0};
    CAPTURE_APPEND(
        trace->writer, &commands_table, {trace->process}, {++trace->command_count}, {call_id},
        {trace->process * 100}, {opencl_call_named(function) - opencl_calls}, {command.call_ns},
        {call_duration_ns}, {command.kind}, {command.queue ?: 1}, {command.kernel ?: is_kernel},
        {command.kind == KIND_READ}, {command.kind == KIND_WRITE}, {command.bytes ?: NULL_INTEGER},
        {command.is_blocking}, {command.event}, {.bytes = {shape, is_kernel ? sizeof shape : 0}},
        {NULL_INTEGER},
        {.bytes = {&command.awaited_event, command.awaited_event ? sizeof(int64_t) : 0}});
    if (!command.is_untimed)
        CAPTURE_APPEND(trace->writer, &timings_table, {trace->process}, {trace->command_count},
                       {TIMING_PROFILED}, {0},
                       {(int64_t)(trace->device_ahead_ns + (uint64_t)command.call_ns)}, {0},
                       {command.start_ns - command.call_ns}, {command.duration_ns});
}

void made_trace_finish(struct made_trace *trace, int64_t duration_ns)
{
    CAPTURE_APPEND(trace->writer, &anchors_table, {duration_ns}, {0});
    assert_true(capture_writer_finish(trace->writer, &(struct error){0}));
    assert_true(model_open(trace->path, &trace->model, &(struct error){0}));
}

const char *made_query(struct made_trace *trace, const char *sql)
{
    struct buffer *answer = &trace->answer;
    buffer_truncate(answer, 0);
    AUTO(query_close_at_exit) struct query *query = NULL;
    struct error error;
    size_t column_count = 0;
    bool is_open = query_open(trace->model, NULL, sql, 0, &query, &error);
    const struct column *columns = is_open ? query_columns(query, &column_count) : NULL;
    AUTO(kept_table_free) struct kept_table rows = kept_table_make(columns, column_count);
    if (!is_open || !query_run(query, &rows.table, &error))
        buffer_format(answer, "error: %s", error.message);
    for (size_t index = 0; column_count && index < rows.cells.count; index++) {
        struct cell cell = rows.cells.items[index];
        buffer_append_text(answer, !index ? "" : index % column_count ? "|" : "; ");
        buffer_append_text(answer, cell.kind == CELL_NULL ? "-"
                                   : cell.kind == CELL_TEXT
                                       ? cell.text
                                       : units_of_cell(COLUMN_INTEGER, cell).text);
    }
    return buffer_text(answer);
}
