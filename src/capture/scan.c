#include "capture/scan.h"

#include "base/progress.h"
#include "capture/codec.h"

#include <math.h>

struct scan scan_open(struct capture *capture, const struct stored_table *table)
{
    return (struct scan){
        .from_ns = INT64_MIN,
        .to_ns = INT64_MAX,
        .capture = capture,
        .table = table,
        .source = capture_find_table(capture, table->name),
    };
}

void scan_close(struct scan *scan)
{
    for (size_t column = 0; column < STORED_COLUMN_LIMIT; column++) {
        free(scan->columns[column].values);
        buffer_free(&scan->columns[column].text);
    }
    if (scan->codec)
        codec_free(scan->codec);
    free(scan->codec);
    buffer_free(&scan->payload);
}

static const struct chunk *current_chunk(const struct scan *scan)
{
    return &scan->source->chunks.items[scan->next_chunk - 1];
}

static void mark_damaged(struct scan *scan)
{
    const struct chunk *chunk = current_chunk(scan);
    scan->capture->damaged_lender = chunk->lender ? chunk->lender->capture : NULL;
    scan->capture->damaged_offset = chunk->payload_offset - sizeof(struct chunk_header);
}

static bool is_same_column(const struct stored_column *wanted, const struct stored_column *found)
{
    bool are_integers = (wanted->type == STORED_INTEGER || wanted->type == STORED_SEQUENCE) &&
                        (found->type == STORED_INTEGER || found->type == STORED_SEQUENCE);
    return (are_integers || wanted->type == found->type) && strcmp(wanted->name, found->name) == 0;
}

static void forget_blocks(struct scan *scan)
{
    for (size_t column = 0; column < scan->table->column_count; column++) {
        scan->columns[column].is_unpacked = false;
        scan->columns[column].block = (struct bytes){0};
    }
}

static bool find_blocks(struct scan *scan)
{
    forget_blocks(scan);
    struct cursor in = cursor_over(scan->payload.data, scan->payload.size);
    const struct lender *lender = current_chunk(scan)->lender;
    const struct stored_table *declared = lender ? lender->declared : &scan->source->declared;
    for (size_t index = 0; index < declared->column_count && !in.overran; index++) {
        const struct stored_column *found = &declared->columns[index];
        struct bytes block = {.size = CURSOR_READ(&in, uint32_t)};
        block.data = cursor_take(&in, block.size);
        for (size_t column = 0; column < scan->table->column_count; column++) {
            if (is_same_column(&scan->table->columns[column], found)) {
                scan->columns[column].block = block;
                scan->columns[column].is_sequence = found->type == STORED_SEQUENCE;
            }
        }
    }
    return !in.overran;
}

bool scan_seek(struct scan *scan, size_t chunk_index)
{
    scan->row_count = 0;
    if (!scan->source || chunk_index >= scan->source->chunks.count || scan->capture->damaged_offset)
        return false;
    const struct chunk *chunk = &scan->source->chunks.items[chunk_index];
    scan->next_chunk = chunk_index + 1;
    progress_show(scan->table->name, chunk->first_row, scan->source->row_count);
    if (!capture_read_payload(scan->capture, chunk, &scan->payload) || !find_blocks(scan)) {
        mark_damaged(scan);
        return false;
    }
    scan->row_count = chunk->row_count;
    scan->first_row = chunk->first_row;
    return true;
}

bool scan_next(struct scan *scan)
{
    size_t index = scan->next_chunk;
    for (; scan->source && index < scan->source->chunks.count; index++) {
        const struct chunk *chunk = &scan->source->chunks.items[index];
        if (chunk->last_ns >= scan->from_ns && chunk->first_ns <= scan->to_ns)
            break;
    }
    return scan_seek(scan, index);
}

size_t scan_seek_row(struct scan *scan, uint64_t table_row)
{
    if (LIKELY(table_row - scan->first_row < scan->row_count))
        return table_row - scan->first_row;
    const struct chunk *chunks = scan->source->chunks.items;
    size_t low = 0;
    for (size_t high = scan->source->chunks.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(chunks[middle].first_row <= table_row ? &low : &high) = middle;
    }
    if (!scan_seek(scan, low)) {
        forget_blocks(scan);
        scan->row_count = chunks[low].row_count;
        scan->first_row = chunks[low].first_row;
    }
    return table_row - scan->first_row;
}

static void fill_with_nulls(struct scan *scan, struct scan_column *state, enum stored_type type)
{
    int64_t null = NULL_INTEGER;
    if (type == STORED_REAL)
        memcpy(&null, &(double){NAN}, sizeof null);
    for (size_t row = 0; row <= scan->row_count; row++)
        state->values[row] = type == STORED_BYTES ? (int64_t)row : null;
    if (type == STORED_BYTES) {
        buffer_truncate(&state->text, 0);
        memset(buffer_extend(&state->text, scan->row_count), 0, scan->row_count);
    }
}

const int64_t *scan_integers(struct scan *scan, size_t column)
{
    struct scan_column *state = &scan->columns[column];
    if (state->is_unpacked)
        return state->values;
    state->is_unpacked = true;
    if (!state->values)
        state->values = memory_resize(NULL, CHUNK_ROW_LIMIT + 1, sizeof *state->values);
    if (!scan->codec)
        scan->codec = NEW(struct codec);
    enum stored_type type = scan->table->columns[column].type;
    struct cursor in = cursor_over(state->block.data, state->block.size);
    if (state->block.data &&
        (type == STORED_BYTES
             ? codec_unpack_texts(scan->codec, &in, scan->row_count, state->values, &state->text)
             : codec_unpack_integers(scan->codec, &in, scan->row_count, state->is_sequence,
                                     state->values))) {
        const struct lender *lender = current_chunk(scan)->lender;
        if (lender && type != STORED_BYTES && type != STORED_REAL)
            lender->translate(lender, scan->table->columns[column].name, state->values,
                              scan->row_count);
        return state->values;
    }
    if (state->block.data)
        mark_damaged(scan);
    fill_with_nulls(scan, state, type);
    return state->values;
}

double scan_real(struct scan *scan, size_t column, size_t row)
{
    double value;
    memcpy(&value, &scan_integers(scan, column)[row], sizeof value);
    return value;
}

struct bytes scan_bytes(struct scan *scan, size_t column, size_t row)
{
    const int64_t *offsets = scan_integers(scan, column);
    return (struct bytes){scan->columns[column].text.data + offsets[row],
                          (size_t)(offsets[row + 1] - offsets[row] - 1)};
}
