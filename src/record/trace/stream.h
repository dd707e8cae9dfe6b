// One ring's records on their way to rows. The program can rewrite the ring while it is being read,
// so each value is read once and checked as a copy.
#pragma once

#include "capture/writer.h"
#include "protocol/records.h"
#include "record/trace/call_stacks.h"
#include "record/trace/trace.h"

// The tables that grow with the run. A drain thread fills its own batches of them.
enum {
    ROWS_OBJECTS,
    ROWS_RELEASES,
    ROWS_COMMANDS,
    ROWS_TIMINGS,
    ROWS_MARKERS,
    ROWS_STALLS,
    ROWS_WORK,
    ROWS_WORK_TIMES,
    ROWS_CALLS,
    ROWS_COUNT
};

struct rows {
    struct trace *trace;
    struct tick_clock clock;
    struct batch batches[ROWS_COUNT];
    struct codec codec;
    struct call_stacks call_stacks;
    int64_t last_call_id; // ids up to `claimed_call_id` are this thread's to give
    int64_t claimed_call_id;
};

struct rows *rows_new(struct trace *trace);
void rows_flush(struct rows *rows);
void rows_free(struct rows *rows);

// Returns the ids not used, so that they stay dense unless threads are busy at the same moment.
void rows_return_call_ids(struct rows *rows);
void rows_claim_call_ids(struct rows *rows);

void rows_add(struct rows *rows, size_t table, const union stored_value *values);
#define ROWS_ADD(rows, table, ...) rows_add(rows, table, (const union stored_value[]){__VA_ARGS__})

struct call_site {
    uint32_t function; // 0 until the agent has told of this site
    uint32_t stack;
};

struct traced_call {
    int64_t id;
    int64_t start_ns;
    int64_t duration_ns;
    struct call_site site;
};

struct open_call {
    struct traced_call call;
    struct buffer arguments;
};

struct open_marker {
    int64_t start_ns;
    char *name;
};

struct stream {
    const struct traced_process *process;
    int64_t tid;
    int64_t latest_ns; // a thread's times never go back
    struct buffer text;
    struct traced_call last_call;
    uint32_t next_stack, next_stack_site; // with --call-stacks
    size_t open_count;
    struct open_call open_calls[NESTING_LIMIT];
    ARRAY(struct open_marker) markers;
    size_t ignored_markers; // nested deeper than is kept
    struct call_site sites[SITE_LIMIT];
};

// Takes the records from `*position` up to `end` in a ring of `mask + 1` bytes. False at one that
// makes no sense.
bool stream_decode(struct stream *stream, struct rows *rows, const char *ring, uint64_t mask,
                   uint64_t *position, uint64_t end);

// Writes the calls and markers that are still open as ones that never ended.
void stream_end_thread(struct stream *stream, struct rows *rows);
void stream_free(struct stream *stream);

// With --keep-last, keeps the stacks that later rows will need from being forgotten.
void stream_renew_stacks(struct stream *stream, struct stack_store *store);

// For details.c: any record but a call's entry or exit.
bool stream_take_detail(struct stream *stream, struct rows *rows, struct record_header header,
                        const void *words);
void stream_end_markers(struct stream *stream, struct rows *rows);

static inline int64_t stream_advance(struct stream *stream, const struct rows *rows, uint64_t ticks)
{
    return stream->latest_ns = GREATER(stream->latest_ns, tick_clock_convert(&rows->clock, ticks));
}
