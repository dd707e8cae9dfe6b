// Chrome's trace event format, which Perfetto opens.
#include "capture/marker_tables.h"
#include "exchange/chrome_events.h"
#include "model/levels.h"
#include "table/escape.h"
#include "table/units.h"
#include "views/list.h"

struct marker_writer {
    struct table table;
    struct trace *trace;
};

static bool write_marker(struct table *table, const struct cell *cells)
{
    struct trace *trace = ((struct marker_writer *)table)->trace;
    trace_begin(trace, 'X', "marker", cells[MARKER_NAME].text,
                trace_thread(trace, cells[MARKER_PID].integer, cells[MARKER_TID].integer));
    trace_put_span(trace, (struct span){time_bounded(cells[MARKER_START].integer),
                                        cells[MARKER_DURATION].integer});
    TRACE_PUT(trace, "}");
    return export_goes_on(trace->job);
}

static bool write_markers(struct trace *trace, struct error *error)
{
    const struct view *view = view_find("marker_ranges");
    struct marker_writer writer = {{view->columns, view->column_count, write_marker}, trace};
    bool succeeded = view_run(view, trace->job->model, trace->job->filter, &writer.table, error);
    table_free_notes(&writer.table);
    return succeeded;
}

struct level_writer {
    struct level_sink sink;
    struct trace *trace;
    int64_t pid; // 0 until there is a level to write
    char *name;
};

static void start_levels(struct level_sink *sink, const char *component, const char *label,
                         const char *unit)
{
    struct level_writer *writer = (struct level_writer *)sink;
    free(writer->name);
    writer->name = memory_format("%s.%s (%s)", component, label, unit);
}

static void write_level(struct level_sink *sink, struct span span, double value)
{
    struct level_writer *writer = (struct level_writer *)sink;
    struct trace *trace = writer->trace;
    if (!filter_has_span(trace->job->filter, span.start_ns, span.end_ns) ||
        !export_goes_on(trace->job))
        return;
    if (!writer->pid)
        writer->pid = trace_add_process(trace, "Sensors");
    trace_begin(trace, 'C', "sensor", writer->name, (struct trace_track){writer->pid, writer->pid});
    trace_put_time(trace, span.start_ns);
    TRACE_PUT(trace, ",\"args\":{\"value\":");
    units_append_real(trace->out, value);
    TRACE_PUT(trace, "}}");
}

static void write_end(struct trace *trace)
{
    struct export_job *job = trace->job;
    TRACE_PUT(trace, "\n],\n\"displayTimeUnit\":\"ns\",\n\"otherData\":{\"exporter\":"
                     "\"hetscope " HETSCOPE_VERSION "\"");
    if (!job->redacts)
        trace_put_cell(trace, "command", cell_text(run_fact(trace->run, "command")));
    TRACE_PUT(trace, ",\"notes\":[");
    FOR_EACH (note, &job->notes->notes) {
        if (note != job->notes->notes.items)
            TRACE_PUT(trace, ",");
        escape_json(trace->out, export_name(job, *note));
    }
    TRACE_PUT(trace, "]}}\n");
}

bool export_chrome(struct export_job *job, struct error *error)
{
    struct trace trace = {job, &job->pending, model_run(job->model), FIRST_MADE_UP_ID};
    struct level_writer levels = {{start_levels, write_level}, &trace};
    export_note_gaps(job, "*");
    // Every later event starts with a comma.
    TRACE_PUT(&trace,
              "{\"traceEvents\":[\n{\"ph\":\"M\",\"cat\":\"__metadata\",\"name\":\"version\","
              "\"pid\":0,\"tid\":0,\"ts\":0,\"args\":{\"number\":\"" HETSCOPE_VERSION "\"}}");
    bool succeeded = write_markers(&trace, error) && trace_write_samples(&trace, error);
    if (succeeded) {
        trace_write_calls(&trace);
        trace_write_commands(&trace);
        trace_write_graphics(&trace);
        levels_visit(job->model, &levels.sink);
        write_end(&trace);
    }
    free(levels.name);
    map_free(&trace.named_threads);
    map_free(&trace.named_processes);
    return succeeded;
}
