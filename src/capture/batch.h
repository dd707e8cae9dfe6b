// Rows of one table on their way into a chunk. A batch belongs to one thread at a time.
#pragma once

#include "base/buffer.h"
#include "capture/codec.h"
#include "capture/schema.h"

struct batch {
    const struct stored_table *table;
    size_t row_count;
    size_t text_bytes;
    int64_t *values[STORED_COLUMN_LIMIT]; // of a bytes column, the sizes
    struct buffer texts[STORED_COLUMN_LIMIT];
};

// One column's value in a row.
union stored_value {
    int64_t integer;
    double real;
    struct bytes bytes;
};

#define STORED_TEXT(text) .bytes = {(text), strlen(text)}

// A longer value is cut to this.
#define STORED_VALUE_LIMIT ((size_t)64 << 20)

struct batch batch_make(const struct stored_table *table);
void batch_free(struct batch *batch);

// Takes a value for every column. The batch must not be full.
void batch_add(struct batch *batch, const union stored_value *values);

// For the hottest tables: set `values[column][row_count]` or call this, for every column, and then
// increase `row_count`.
static inline void batch_set_bytes(struct batch *batch, size_t column, struct bytes bytes)
{
    size_t size = LESSER(bytes.size, STORED_VALUE_LIMIT);
    batch->values[column][batch->row_count] = (int64_t)size;
    buffer_append(&batch->texts[column], bytes.data, size);
    batch->text_bytes += size;
}

static inline bool batch_is_full(const struct batch *batch)
{
    return batch->row_count == CHUNK_ROW_LIMIT || batch->text_bytes >= (size_t)1 << 20;
}

// Appends the chunk's payload, fills in its row count and time bounds, and empties the batch.
void batch_pack(struct batch *batch, struct codec *codec, struct chunk_header *header,
                struct buffer *payload);

// Changes each value of a STORED_INTEGER column in a chunk that batch_pack made behind a header.
void batch_rewrite_column(struct buffer *chunk, size_t row_count, size_t column,
                          int64_t (*rewrite)(void *context, int64_t value), void *context);
