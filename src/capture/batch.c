#include "capture/batch.h"

#include "base/cleanup.h"
#include "base/map.h"
#include "base/memory.h"

// A cache line between columns keeps a row's values out of the same cache set.
#define COLUMN_STRIDE (CHUNK_ROW_LIMIT + 8)

struct batch batch_make(const struct stored_table *table)
{
    struct batch batch = {.table = table};
    int64_t *values = memory_resize(NULL, table->column_count * COLUMN_STRIDE, sizeof *values);
    for (size_t column = 0; column < table->column_count; column++)
        batch.values[column] = values + column * COLUMN_STRIDE;
    return batch;
}

void batch_free(struct batch *batch)
{
    free(batch->values[0]);
    for (size_t column = 0; column < STORED_COLUMN_LIMIT; column++)
        buffer_free(&batch->texts[column]);
}

void batch_add(struct batch *batch, const union stored_value *values)
{
    for (size_t column = 0; column < batch->table->column_count; column++) {
        if (batch->table->columns[column].type == STORED_BYTES)
            batch_set_bytes(batch, column, values[column].bytes);
        else
            batch->values[column][batch->row_count] = values[column].integer;
    }
    batch->row_count++;
}

static const int64_t *values_with_role(const struct batch *batch, enum stored_role role)
{
    for (size_t column = 0; column < batch->table->column_count; column++)
        if (batch->table->columns[column].role == role)
            return batch->values[column];
    return NULL;
}

static void set_time_bounds(const struct batch *batch, struct chunk_header *header)
{
    const int64_t *times = values_with_role(batch, ROLE_TIME);
    const int64_t *durations = values_with_role(batch, ROLE_DURATION);
    int64_t first_ns = times ? INT64_MAX : INT64_MIN;
    int64_t last_ns = times ? INT64_MIN : INT64_MAX;
    for (size_t row = 0; times && row < batch->row_count; row++) {
        int64_t end_ns = times[row];
        if (durations &&
            (durations[row] < 0 || __builtin_add_overflow(end_ns, durations[row], &end_ns)))
            end_ns = INT64_MAX;
        first_ns = LESSER(first_ns, times[row]);
        last_ns = GREATER(last_ns, end_ns);
    }
    header->first_ns = first_ns;
    header->last_ns = last_ns;
}

void batch_pack(struct batch *batch, struct codec *codec, struct chunk_header *header,
                struct buffer *payload)
{
    header->row_count = (uint32_t)batch->row_count;
    set_time_bounds(batch, header);
    for (size_t column = 0; column < batch->table->column_count; column++) {
        enum stored_type type = batch->table->columns[column].type;
        struct buffer *text = &batch->texts[column];
        uint32_t block_bytes;
        buffer_extend(payload, sizeof block_bytes);
        size_t start = payload->size;
        if (type == STORED_BYTES)
            codec_pack_texts(codec, batch->values[column], batch->row_count, text->data, payload);
        else
            codec_pack_integers(codec, batch->values[column], batch->row_count,
                                type == STORED_SEQUENCE, payload);
        buffer_truncate(text, 0);
        block_bytes = (uint32_t)(payload->size - start);
        memcpy(payload->data + start - sizeof block_bytes, &block_bytes, sizeof block_bytes);
    }
    batch->row_count = batch->text_bytes = 0;
}

void batch_rewrite_column(struct buffer *chunk, size_t row_count, size_t column,
                          int64_t (*rewrite)(void *context, int64_t value), void *context)
{
    struct cursor rest = cursor_over(chunk->data, chunk->size), block;
    cursor_take(&rest, sizeof(struct chunk_header));
    uint32_t block_bytes;
    size_t start;
    do {
        block_bytes = CURSOR_READ(&rest, uint32_t);
        start = chunk->size - rest.remaining;
        block = cursor_over(cursor_take(&rest, block_bytes), block_bytes);
    } while (column--);
    AUTO_FREE struct codec *codec = NEW(struct codec);
    AUTO_FREE int64_t *values = memory_allocate(row_count, sizeof *values);
    codec_unpack_integers(codec, &block, row_count, false, values);
    AUTO(map_free) struct map rewritten = {0};
    for (size_t row = 0; row < row_count; row++) {
        size_t known_count = rewritten.count;
        uint64_t *value = map_insert(&rewritten, (uint64_t)values[row]);
        if (rewritten.count != known_count)
            *value = (uint64_t)rewrite(context, values[row]);
        values[row] = (int64_t)*value;
    }
    struct buffer out = {0};
    buffer_append(&out, chunk->data, start);
    codec_pack_integers(codec, values, row_count, false, &out);
    block_bytes = (uint32_t)(out.size - start);
    memcpy(out.data + start - sizeof block_bytes, &block_bytes, sizeof block_bytes);
    buffer_append(&out, rest.next, rest.remaining);
    codec_free(codec);
    buffer_free(chunk);
    *chunk = out;
}
