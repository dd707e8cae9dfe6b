#include "exchange/chrome_events.h"

#include "table/escape.h"
#include "table/printer.h"
#include "table/units.h"

void trace_begin(struct trace *trace, char phase, const char *category, const char *name,
                 struct trace_track track)
{
    TRACE_PUT(trace, ",\n{\"ph\":\"");
    buffer_append_byte(trace->out, phase);
    TRACE_PUT(trace, "\",\"cat\":");
    escape_json(trace->out, category);
    TRACE_PUT(trace, ",\"name\":");
    escape_json(trace->out, export_name(trace->job, name));
    TRACE_PUT(trace, ",\"pid\":");
    units_append_integer(trace->out, track.pid);
    TRACE_PUT(trace, ",\"tid\":");
    units_append_integer(trace->out, track.tid);
}

static void put_microseconds(struct buffer *out, int64_t time_ns)
{
    uint64_t positive_ns = (uint64_t)GREATER(time_ns, 0);
    units_append_integer(out, (int64_t)(positive_ns / 1000));
    unsigned rest = positive_ns % 1000;
    const char decimals[] = {'.', '0' + rest / 100, '0' + rest / 10 % 10, '0' + rest % 10};
    buffer_append(out, decimals, sizeof decimals);
}

void trace_put_time(struct trace *trace, int64_t time_ns)
{
    TRACE_PUT(trace, ",\"ts\":");
    put_microseconds(trace->out, time_ns);
}

void trace_put_span(struct trace *trace, struct span span)
{
    int64_t start_ns = GREATER(span.start_ns, 0);
    int64_t end_ns = span.end_ns == NULL_INTEGER ? trace->run->duration_ns : span.end_ns;
    trace_put_time(trace, start_ns);
    TRACE_PUT(trace, ",\"dur\":");
    put_microseconds(trace->out, end_ns - start_ns);
}

void trace_put_cell(struct trace *trace, const char *key, struct cell cell)
{
    if (cell.kind == CELL_NULL)
        return;
    TRACE_PUT(trace, ",\"");
    buffer_append_text(trace->out, key);
    TRACE_PUT(trace, "\":");
    printer_append_json(trace->out, cell);
}

static void write_name(struct trace *trace, const char *what, struct trace_track track,
                       const char *name)
{
    trace_begin(trace, 'M', "__metadata", what, track);
    TRACE_PUT(trace, ",\"ts\":0,\"args\":{\"name\":");
    escape_json(trace->out, export_name(trace->job, name));
    TRACE_PUT(trace, "}}");
}

struct trace_track trace_thread(struct trace *trace, int64_t pid, int64_t tid)
{
    struct trace_track track = {GREATER(pid, 0), GREATER(tid, 0)};
    if ((*map_insert(&trace->named_threads, (uint64_t)pid << 32 | (uint32_t)tid))++)
        return track;
    if (!(*map_insert(&trace->named_processes, (uint64_t)pid))++)
        write_name(trace, "process_name", track,
                   run_thread_name(trace->run, pid, pid) ?: "Process");
    write_name(trace, "thread_name", track, run_thread_name(trace->run, pid, tid) ?: "Thread");
    return track;
}

int64_t trace_add_process(struct trace *trace, const char *name)
{
    int64_t pid = ++trace->last_made_up_id;
    write_name(trace, "process_name", (struct trace_track){pid, pid}, name);
    return pid;
}

struct trace_track trace_add_track(struct trace *trace, int64_t pid, const char *name)
{
    struct trace_track track = {pid, ++trace->last_made_up_id};
    write_name(trace, "thread_name", track, name);
    return track;
}
