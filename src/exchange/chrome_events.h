// Single events of Chrome's trace format. Its times are in microseconds; ours keep three decimals.
#pragma once

#include "exchange/export.h"
#include "model/run.h"

// Above every real pid and tid: for devices, queues and other tracks that are no thread.
#define FIRST_MADE_UP_ID (INT64_C(1) << 23)

struct trace_track {
    int64_t pid;
    int64_t tid;
};

struct trace {
    struct export_job *job;
    struct buffer *out;
    const struct run *run;
    int64_t last_made_up_id;
    struct map named_threads;
    struct map named_processes;
};

#define TRACE_PUT(trace, literal) buffer_append((trace)->out, literal, sizeof(literal) - 1)

// Starts an event after the one before, up to its track. The caller adds the rest, and the `}`.
void trace_begin(struct trace *trace, char phase, const char *category, const char *name,
                 struct trace_track track);

void trace_put_time(struct trace *trace, int64_t time_ns);

// A NULL end is the end of the run.
void trace_put_span(struct trace *trace, struct span span);

// `,"key":value`, or nothing for NULL.
void trace_put_cell(struct trace *trace, const char *key, struct cell cell);

// A real thread, named in the trace the first time.
struct trace_track trace_thread(struct trace *trace, int64_t pid, int64_t tid);

int64_t trace_add_process(struct trace *trace, const char *name);
struct trace_track trace_add_track(struct trace *trace, int64_t pid, const char *name);

// One file each.
void trace_write_calls(struct trace *trace);
void trace_write_commands(struct trace *trace);
void trace_write_graphics(struct trace *trace);
bool trace_write_samples(struct trace *trace, struct error *error);
