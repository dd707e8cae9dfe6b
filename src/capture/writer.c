#include "capture/writer.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <pthread.h>

#define UNFINISHED_PATIENCE_NS (60 * NS_PER_SECOND)

// A table's place in `tables` is its number in the file.
struct declared_table {
    const struct stored_table *table;
    struct batch shared_rows; // unused until `table` in it is set
};

struct held_chunk {
    int64_t given_clock_ns;
    const struct stored_table *table;
    struct chunk_header header;
    struct buffer bytes;
};

struct capture_writer {
    pthread_mutex_t lock;
    int fd;
    char *path;
    int write_errno;
    uint64_t size_bytes;
    ARRAY(struct declared_table) tables;
    struct codec codec;
    struct holding holding; // all zeros unless rows are being held
    int64_t ended_surplus;  // rows of `ended` that have left, less those of `begun`
    ARRAY(struct held_chunk) held;
};

static void write_bytes(struct capture_writer *writer, const void *data, size_t size)
{
    if (writer->write_errno)
        return;
    if (file_write_all(writer->fd, data, size))
        writer->size_bytes += size;
    else
        writer->write_errno = errno;
}

// `chunk` starts with room for the header, so that the chunk takes one system call.
static void write_chunk(struct capture_writer *writer, struct chunk_header header,
                        struct buffer *chunk)
{
    header.payload_bytes = (uint32_t)(chunk->size - sizeof header);
    header.payload_checksum =
        chunk_payload_checksum(chunk->data + sizeof header, header.payload_bytes);
    header.header_checksum = chunk_header_checksum(&header);
    memcpy(chunk->data, &header, sizeof header);
    write_bytes(writer, chunk->data, chunk->size);
}

static struct buffer start_chunk(void)
{
    struct buffer chunk = {0};
    buffer_extend(&chunk, sizeof(struct chunk_header));
    return chunk;
}

static uint16_t table_number(struct capture_writer *writer, const struct stored_table *table)
{
    size_t number = 0;
    for (; number < writer->tables.count; number++)
        if (writer->tables.items[number].table == table)
            return number;
    array_push(&writer->tables, (struct declared_table){.table = table});
    AUTO(buffer_free) struct buffer chunk = start_chunk();
    buffer_append(&chunk, table->name, strlen(table->name) + 1);
    for (size_t column = 0; column < table->column_count; column++) {
        buffer_append_byte(&chunk, (char)table->columns[column].type);
        buffer_append(&chunk, table->columns[column].name, strlen(table->columns[column].name) + 1);
    }
    write_chunk(writer, (struct chunk_header){.kind = CHUNK_SCHEMA, .table = number}, &chunk);
    return number;
}

static void hold_chunk(struct capture_writer *writer, struct chunk_header header,
                       const struct buffer *chunk)
{
    struct held_chunk held = {clock_now_ns(), writer->tables.items[header.table].table, header};
    buffer_append(&array_push(&writer->held, held)->bytes, chunk->data, chunk->size);
}

static void write_shared_rows(struct capture_writer *writer)
{
    for (size_t number = 0; number < writer->tables.count; number++) {
        struct batch *rows = &writer->tables.items[number].shared_rows;
        if (!rows->row_count)
            continue;
        struct chunk_header header = {.kind = CHUNK_ROWS, .table = (uint16_t)number};
        AUTO(buffer_free) struct buffer chunk = start_chunk();
        batch_pack(rows, &writer->codec, &header, &chunk);
        if (rows->table == writer->holding.appended[0] ||
            rows->table == writer->holding.appended[1])
            hold_chunk(writer, header, &chunk);
        else
            write_chunk(writer, header, &chunk);
    }
}

struct capture_writer *capture_writer_new(int fd, const char *path)
{
    struct capture_writer *writer = NEW(struct capture_writer);
    pthread_mutex_init(&writer->lock, NULL);
    writer->fd = fd;
    writer->path = memory_copy_text(path);
    struct file_header header = {CAPTURE_MAGIC, CAPTURE_VERSION, ~(uint32_t)CAPTURE_VERSION};
    write_bytes(writer, &header, sizeof header);
    return writer;
}

void capture_writer_free(struct capture_writer *writer)
{
    FOR_EACH (declared, &writer->tables)
        batch_free(&declared->shared_rows);
    capture_writer_drop_held(writer, INT64_MAX);
    array_free(&writer->held);
    array_free(&writer->tables);
    codec_free(&writer->codec);
    free(writer->path);
    free(writer);
}

void capture_append(struct capture_writer *writer, const struct stored_table *table,
                    const union stored_value *values)
{
    if (!writer->holding.divert || !writer->holding.divert(writer->holding.context, table, values))
        capture_append_now(writer, table, values);
}

void capture_append_now(struct capture_writer *writer, const struct stored_table *table,
                        const union stored_value *values)
{
    pthread_mutex_lock(&writer->lock);
    uint16_t number = table_number(writer, table);
    struct batch *rows = &writer->tables.items[number].shared_rows;
    if (!rows->table)
        *rows = batch_make(table);
    batch_add(rows, values);
    if (batch_is_full(rows))
        write_shared_rows(writer);
    pthread_mutex_unlock(&writer->lock);
}

void capture_write_batch(struct capture_writer *writer, struct batch *batch, struct codec *codec)
{
    if (!batch->row_count)
        return;
    struct chunk_header header = {.kind = CHUNK_ROWS};
    AUTO(buffer_free) struct buffer chunk = start_chunk();
    batch_pack(batch, codec, &header, &chunk);
    pthread_mutex_lock(&writer->lock);
    write_shared_rows(writer);
    header.table = table_number(writer, batch->table);
    if (writer->holding.begun)
        hold_chunk(writer, header, &chunk);
    else
        write_chunk(writer, header, &chunk);
    pthread_mutex_unlock(&writer->lock);
}

bool capture_writer_copy_table(struct capture_writer *writer, const struct capture *capture,
                               const struct file_table *table)
{
    AUTO(buffer_free) struct buffer payload = {0};
    FOR_EACH (original, &table->chunks) {
        if (!capture_read_payload(capture, original, &payload))
            return false;
        AUTO(buffer_free) struct buffer chunk = start_chunk();
        buffer_append(&chunk, payload.data, original->payload_bytes);
        pthread_mutex_lock(&writer->lock);
        write_chunk(writer,
                    (struct chunk_header){.kind = CHUNK_ROWS,
                                          .table = table_number(writer, &table->declared),
                                          .row_count = original->row_count,
                                          .first_ns = original->first_ns,
                                          .last_ns = original->last_ns},
                    &chunk);
        pthread_mutex_unlock(&writer->lock);
    }
    return true;
}

void capture_writer_hold(struct capture_writer *writer, struct holding holding)
{
    writer->holding = holding;
}

static void release_held(struct capture_writer *writer, struct held_chunk *chunk)
{
    int sign = (chunk->table == writer->holding.ended) - (chunk->table == writer->holding.begun);
    writer->ended_surplus += sign * (int64_t)chunk->header.row_count;
    buffer_free(&chunk->bytes);
}

// Rows mostly end in the order in which they began, so counting them is enough. Some never end.
static bool is_unfinished(struct capture_writer *writer, const struct held_chunk *chunk,
                          int64_t limit_ns)
{
    if (chunk->table != writer->holding.begun || writer->ended_surplus >= chunk->header.row_count)
        return false;
    if (chunk->given_clock_ns >= limit_ns - UNFINISHED_PATIENCE_NS)
        return true;
    writer->ended_surplus = chunk->header.row_count;
    return false;
}

int64_t capture_writer_drop_held(struct capture_writer *writer, int64_t given_before_clock_ns)
{
    pthread_mutex_lock(&writer->lock);
    size_t kept_count = 0;
    FOR_EACH (chunk, &writer->held) {
        if (chunk->given_clock_ns < given_before_clock_ns &&
            !is_unfinished(writer, chunk, given_before_clock_ns))
            release_held(writer, chunk);
        else
            writer->held.items[kept_count++] = *chunk;
    }
    writer->held.count = kept_count;
    int64_t oldest_ns = kept_count ? writer->held.items[0].given_clock_ns : INT64_MAX;
    pthread_mutex_unlock(&writer->lock);
    return LESSER(oldest_ns, given_before_clock_ns);
}

void capture_writer_write_held(struct capture_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    write_shared_rows(writer);
    AUTO(array_free) __auto_type chunks = writer->held;
    memset(&writer->held, 0, sizeof writer->held);
    pthread_mutex_unlock(&writer->lock);
    // Saving a stack appends rows, which take the lock and must come first.
    FOR_EACH (chunk, &chunks)
        for (size_t column = 0; column < chunk->table->column_count; column++)
            if (chunk->table->columns[column].role == ROLE_STACK)
                batch_rewrite_column(&chunk->bytes, chunk->header.row_count, column,
                                     writer->holding.save_stack, writer->holding.context);
    pthread_mutex_lock(&writer->lock);
    write_shared_rows(writer);
    FOR_EACH (chunk, &chunks) {
        write_chunk(writer, chunk->header, &chunk->bytes);
        release_held(writer, chunk);
    }
    pthread_mutex_unlock(&writer->lock);
}

void capture_writer_flush(struct capture_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    write_shared_rows(writer);
    pthread_mutex_unlock(&writer->lock);
}

bool capture_writer_check(struct capture_writer *writer, struct error *error)
{
    pthread_mutex_lock(&writer->lock);
    int write_errno = writer->write_errno;
    pthread_mutex_unlock(&writer->lock);
    return !write_errno ||
           fail_with_remedy(error, "free some space, or choose another place with -o",
                            "cannot write %s: %s", writer->path, strerror(write_errno));
}

uint64_t capture_writer_size_bytes(struct capture_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    uint64_t size_bytes = writer->size_bytes;
    pthread_mutex_unlock(&writer->lock);
    return size_bytes;
}

bool capture_writer_finish(struct capture_writer *writer, struct error *error)
{
    AUTO(buffer_free) struct buffer chunk = start_chunk();
    pthread_mutex_lock(&writer->lock);
    write_shared_rows(writer);
    write_chunk(writer, (struct chunk_header){.kind = CHUNK_END}, &chunk);
    pthread_mutex_unlock(&writer->lock);
    return capture_writer_check(writer, error);
}
