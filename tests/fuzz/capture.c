// An input is a capture and one more byte, which chooses a share of the views, pictures and
// exports. The reader ignores that byte, so `hetscope report` opens a failing input too.
//
// Changed bytes would seldom get past checksums and compression. So most mutations unpack one
// chunk, change its cells and rows, and pack it again.
#include "base/file.h"
#include "capture/batch.h"
#include "capture/scan.h"
#include "fuzz/driver/target.h"
#include "support/hostile_capture.h"

#include <sys/mman.h>

#define ROW_LIMIT 256
#define CHANGE_LIMIT 6
#define FIRST_MERGED_SHARE 224 // from here on it is read together with a copy, as two ranks

// libFuzzer's own, which only its builds have.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t limit) __attribute__((weak));
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed);

struct rows {
    const struct stored_table *table;
    union stored_value cells[ROW_LIMIT + CHANGE_LIMIT][STORED_COLUMN_LIMIT];
    size_t count;
    struct arena arena;
};

static size_t below(size_t limit)
{
    return limit ? (size_t)random() % limit : 0;
}

static struct bytes mutate_bytes(struct arena *arena, struct bytes old)
{
    size_t limit = old.size + 64;
    uint8_t *data = arena_allocate(arena, limit);
    memcpy(data, old.data, old.size);
    return (struct bytes){data, LLVMFuzzerMutate(data, old.size, limit)};
}

static void change_cell(struct rows *rows, union stored_value *row, size_t column)
{
    enum stored_type type = rows->table->columns[column].type;
    uint16_t noise[64];
    for (size_t index = 0; index < LENGTH(noise); index++)
        noise[index] = (uint16_t)random();
    struct cursor script = cursor_over(noise, sizeof noise);
    union stored_value *cell = &row[column];
    size_t way = below(4);
    if (way == 0)
        *cell = rows->cells[below(rows->count)][column];
    else if (way == 1 && type != STORED_BYTES)
        cell->integer = (int64_t)((uint64_t)cell->integer + below(5) - 2);
    else if (way < 3 && type == STORED_BYTES)
        cell->bytes = mutate_bytes(&rows->arena, cell->bytes);
    else
        *cell = hostile_value(type, &script, arena_allocate(&rows->arena, HOSTILE_VALUE_BYTES));
}

static void change_rows(struct rows *rows)
{
    union stored_value *row = rows->cells[below(rows->count)];
    size_t column = below(rows->table->column_count);
    size_t way = below(12);
    if (way == 0 && rows->count > 1) {
        memmove(row, rows->cells[--rows->count], sizeof *rows->cells);
    } else if (way == 1) {
        memcpy(rows->cells[rows->count++], row, sizeof *rows->cells);
    } else {
        change_cell(rows, row, column);
        for (size_t index = 0; way == 2 && index < rows->count; index++)
            rows->cells[index][column] = row[column];
    }
}

static void repack(struct capture *capture, const struct file_table *table, size_t chunk_index,
                   struct chunk_header *header, struct buffer *payload)
{
    static struct rows rows;
    static struct codec codec;
    rows.table = &table->declared;
    AUTO(scan_close) struct scan scan = scan_open(capture, rows.table);
    if (!scan_seek(&scan, chunk_index))
        return;
    rows.count = LESSER(scan.row_count, (size_t)ROW_LIMIT);
    for (size_t row = 0; row < rows.count; row++)
        for (size_t column = 0; column < rows.table->column_count; column++)
            if (rows.table->columns[column].type == STORED_BYTES)
                rows.cells[row][column].bytes = scan_bytes(&scan, column, row);
            else
                rows.cells[row][column].integer = scan_integer(&scan, column, row);
    for (size_t left = 1 + below(CHANGE_LIMIT); left; left--)
        change_rows(&rows);
    // One serves every table, since ASan is slow to allocate so much.
    static struct batch batch;
    if (!batch.table)
        batch = batch_make(&(struct stored_table){.column_count = STORED_COLUMN_LIMIT});
    batch.table = rows.table;
    for (size_t row = 0; row < rows.count; row++)
        batch_add(&batch, rows.cells[row]);
    batch_pack(&batch, &codec, header, payload);
    arena_free(&rows.arena);
}

// Replaces one chunk, or leaves `out` empty.
static void mutate_chunk(struct capture *capture, struct bytes input, struct buffer *out)
{
    const struct file_table *table = &capture->tables.items[below(capture->tables.count)];
    if (!table->chunks.count || table->declared.column_count - 1 >= STORED_COLUMN_LIMIT)
        return;
    size_t index = below(table->chunks.count);
    const struct chunk *chunk = &table->chunks.items[index];
    const char *start = (const char *)input.data + chunk->payload_offset;
    struct chunk_header header;
    memcpy(&header, start - sizeof header, sizeof header);
    AUTO(buffer_free) struct buffer payload = {0};
    AUTO(arena_free) struct arena arena = {0};
    if (below(16)) {
        repack(capture, table, index, &header, &payload);
    } else {
        struct bytes packed = mutate_bytes(&arena, (struct bytes){start, chunk->payload_bytes});
        buffer_append(&payload, packed.data, packed.size);
    }
    header.payload_bytes = (uint32_t)payload.size;
    header.payload_checksum = chunk_payload_checksum(buffer_text(&payload), header.payload_bytes);
    header.header_checksum = chunk_header_checksum(&header);
    buffer_append(out, input.data, chunk->payload_offset - sizeof header);
    buffer_append(out, &header, sizeof header);
    buffer_append(out, payload.data, payload.size);
    buffer_append(out, start + chunk->payload_bytes,
                  input.size - chunk->payload_offset - chunk->payload_bytes);
}

static void repair_checksums(uint8_t *data, size_t size)
{
    struct chunk_header header;
    for (size_t offset = sizeof(struct file_header); offset + sizeof header <= size;
         offset += sizeof header + header.payload_bytes) {
        memcpy(&header, data + offset, sizeof header);
        header.payload_bytes =
            (uint32_t)LESSER((size_t)header.payload_bytes, size - offset - sizeof header);
        header.payload_checksum =
            chunk_payload_checksum(data + offset + sizeof header, header.payload_bytes);
        header.header_checksum = chunk_header_checksum(&header);
        memcpy(data + offset, &header, sizeof header);
    }
}

static int put_in_file(const uint8_t *data, size_t size)
{
    int fd = memfd_create("capture", MFD_CLOEXEC);
    if (!file_write_all(fd, data, size))
        abort();
    return fd;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed)
{
    srandom(seed);
    AUTO_CLOSE int fd = put_in_file(data, size);
    AUTO_FREE char *path = file_descriptor_path(fd);
    AUTO(capture_close_at_exit) struct capture *capture = NULL;
    AUTO(buffer_free) struct buffer mutated = {0};
    if (below(32) && capture_open(path, &capture, &(struct error){0}) && capture->tables.count)
        mutate_chunk(capture, (struct bytes){data, size}, &mutated);
    if (mutated.size && mutated.size <= limit) {
        memcpy(data, mutated.data, size = mutated.size);
        data[size - 1] = below(8) ? data[size - 1] : (uint8_t)random();
    } else {
        size = LLVMFuzzerMutate(data, size, limit);
        repair_checksums(data, size);
    }
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_CLOSE int fd = put_in_file(data, size);
    AUTO_FREE char *path = file_descriptor_path(fd);
    uint8_t share = size ? data[size - 1] : 0;
    bool is_merged = share >= FIRST_MERGED_SHARE;
    AUTO_CLOSE int twin_fd = put_in_file(data, is_merged ? size : 0);
    AUTO_FREE char *twin_path = file_descriptor_path(twin_fd);
    hostile_captures_read_share((char *[]){path, twin_path}, 1 + is_merged, share);
    return 0;
}
