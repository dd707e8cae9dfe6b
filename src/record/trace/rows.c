#include "record/trace/stream.h"

#include "base/memory.h"
#include "capture/marker_tables.h"
#include "capture/opencl_tables.h"
#include "capture/opengl_tables.h"

#define CALL_ID_BLOCK 4096

struct rows *rows_new(struct trace *trace)
{
    static const struct stored_table *const tables[ROWS_COUNT] = {
        [ROWS_OBJECTS] = &objects_table,   [ROWS_RELEASES] = &releases_table,
        [ROWS_COMMANDS] = &commands_table, [ROWS_TIMINGS] = &timings_table,
        [ROWS_MARKERS] = &markers_table,   [ROWS_STALLS] = &stalls_table,
        [ROWS_WORK] = &work_table,         [ROWS_WORK_TIMES] = &work_times_table,
        [ROWS_CALLS] = &calls_table,
    };
    struct rows *rows = NEW(struct rows);
    rows->trace = trace;
    rows->clock = trace->clock;
    for (size_t table = 0; table < ROWS_COUNT; table++)
        rows->batches[table] = batch_make(tables[table]);
    return rows;
}

void rows_flush(struct rows *rows)
{
    for (size_t table = 0; table < ROWS_COUNT; table++)
        capture_write_batch(rows->trace->recording->writer, &rows->batches[table], &rows->codec);
}

void rows_free(struct rows *rows)
{
    for (size_t table = 0; table < ROWS_COUNT; table++)
        batch_free(&rows->batches[table]);
    call_stacks_free(&rows->call_stacks);
    codec_free(&rows->codec);
    free(rows);
}

void rows_claim_call_ids(struct rows *rows)
{
    rows->last_call_id = atomic_fetch_add(&rows->trace->last_call_id, CALL_ID_BLOCK);
    rows->claimed_call_id = rows->last_call_id + CALL_ID_BLOCK;
}

void rows_return_call_ids(struct rows *rows)
{
    long long claimed = rows->claimed_call_id;
    atomic_compare_exchange_strong(&rows->trace->last_call_id, &claimed, rows->last_call_id);
    rows->claimed_call_id = rows->last_call_id;
}

void rows_add(struct rows *rows, size_t table, const union stored_value *values)
{
    struct batch *batch = &rows->batches[table];
    batch_add(batch, values);
    if (batch_is_full(batch))
        capture_write_batch(rows->trace->recording->writer, batch, &rows->codec);
}
