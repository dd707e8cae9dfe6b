#include "capture/reader.h"

#include "base/cursor.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

static bool read_at(const struct capture *capture, uint64_t offset, void *data, size_t size)
{
    return pread(capture->fd, data, size, (off_t)offset) == (ssize_t)size;
}

bool capture_read_payload(const struct capture *capture, const struct chunk *chunk,
                          struct buffer *payload)
{
    buffer_truncate(payload, 0);
    return read_at(chunk->lender ? chunk->lender->capture : capture, chunk->payload_offset,
                   buffer_extend(payload, chunk->payload_bytes), chunk->payload_bytes);
}

static bool fail_as_damaged(const struct capture *capture, uint64_t offset, struct error *error)
{
    AUTO_FREE char *remedy = memory_format("copy it again from its source; `head -c %" PRIu64
                                           "` of it opens, with what came before",
                                           offset);
    return fail_with_remedy(error, offset > sizeof(struct file_header) ? remedy : "record again",
                            "%s is damaged at byte %" PRIu64, capture->path, offset);
}

static bool check_file_header(struct capture *capture, struct error *error)
{
    const char *path = capture->path;
    struct file_header header = {0};
    ssize_t size = pread(capture->fd, &header, sizeof header, 0);
    if (size < 0)
        return fail_with_remedy(error, "name a .hets file", "cannot read %s: %m", path);
    if (size == 0)
        return fail_with_remedy(error, "record again", "%s is empty", path);
    if (memcmp(header.magic, "PERFILE2", 8) == 0)
        return fail_with_remedy(error, "convert it with `hetscope import`",
                                "%s is a perf recording, not a capture", path);
    if (memcmp(header.magic, CAPTURE_MAGIC, LESSER(sizeof header.magic, (size_t)size)) != 0)
        return fail_with_remedy(error, "make one with `hetscope record`",
                                "%s is not a hetscope capture", path);
    if ((size_t)size < sizeof header)
        return fail_with_remedy(error, "record again", "%s is truncated inside its header", path);
    if (header.version == ~header.version_inverted && header.version > CAPTURE_VERSION)
        return fail_with_remedy(error, "open it with a newer hetscope",
                                "%s has the newer format version %u; this hetscope reads up to %d",
                                path, header.version, CAPTURE_VERSION);
    if (header.version != ~header.version_inverted || !header.version)
        return fail_as_damaged(capture, sizeof header.magic, error);
    capture->indexed_bytes = sizeof header;
    return true;
}

static bool add_table(struct capture *capture, const struct chunk_header *header,
                      const struct buffer *payload)
{
    if (header->table != capture->tables.count || header->table >= CAPTURE_TABLE_LIMIT ||
        payload->size > 65536)
        return false;
    struct cursor in =
        cursor_over(arena_copy(&capture->names, payload->data, payload->size), payload->size);
    struct stored_table declared = {.name = cursor_text(&in)};
    // A column takes two bytes at least.
    struct stored_column *columns =
        arena_allocate(&capture->names, (in.remaining / 2 + 1) * sizeof *columns);
    for (; in.remaining; declared.column_count++) {
        columns[declared.column_count].type = CURSOR_READ(&in, uint8_t);
        columns[declared.column_count].name = cursor_text(&in);
    }
    declared.columns = columns;
    array_push(&capture->tables, (struct file_table){.declared = declared});
    return !in.overran;
}

static bool add_chunk(struct capture *capture, const struct chunk_header *header,
                      struct chunk chunk, const struct buffer *payload)
{
    if (header->kind == CHUNK_SCHEMA)
        return add_table(capture, header, payload);
    capture->is_whole |= header->kind == CHUNK_END;
    if (header->kind != CHUNK_ROWS)
        return true;
    if (header->table >= capture->tables.count || !chunk.row_count ||
        chunk.row_count > CHUNK_ROW_LIMIT)
        return false;
    struct file_table *table = &capture->tables.items[header->table];
    chunk.first_row = table->row_count;
    table->row_count += chunk.row_count;
    array_push(&table->chunks, chunk);
    return true;
}

// After a power cut, a file can end in blocks that were allotted but never written.
static bool ends_in_zeros(const struct capture *capture, uint64_t offset)
{
    static const char zeros[4096];
    char block[sizeof zeros];
    ssize_t size;
    for (; (size = pread(capture->fd, block, sizeof block, (off_t)offset)) > 0; offset += size)
        if (memcmp(block, zeros, (size_t)size) != 0)
            return false;
    return size == 0;
}

bool capture_follow(struct capture *capture, struct error *error)
{
    AUTO(buffer_free) struct buffer payload = {0};
    struct chunk_header header;
    while (!capture->is_whole && read_at(capture, capture->indexed_bytes, &header, sizeof header)) {
        uint64_t offset = capture->indexed_bytes;
        if (header.header_checksum != chunk_header_checksum(&header) ||
            header.payload_bytes > CHUNK_BYTES_LIMIT)
            return ends_in_zeros(capture, offset) || fail_as_damaged(capture, offset, error);
        struct chunk chunk = {offset + sizeof header, 0,
                              header.payload_bytes,   header.row_count,
                              header.first_ns,        header.last_ns};
        if (!capture_read_payload(capture, &chunk, &payload))
            break;
        uint64_t end = chunk.payload_offset + chunk.payload_bytes;
        if (header.payload_checksum != chunk_payload_checksum(payload.data, chunk.payload_bytes))
            return ends_in_zeros(capture, end - 8) || fail_as_damaged(capture, offset, error);
        if (!add_chunk(capture, &header, chunk, &payload))
            return fail_as_damaged(capture, offset, error);
        capture->indexed_bytes = end;
    }
    return true;
}

bool capture_open(const char *path, struct capture **out, struct error *error)
{
    AUTO(capture_close_at_exit) struct capture *capture = NEW(struct capture);
    capture->path = memory_copy_text(path);
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    capture->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (capture->fd < 0)
        return fail_with_remedy(error, "name a file that `hetscope record` wrote",
                                "cannot open %s: %m", path);
    if (!check_file_header(capture, error) || !capture_follow(capture, error))
        return false;
    *out = TAKE(capture);
    return true;
}

void capture_close(struct capture *capture)
{
    cleanup_descriptor(&capture->fd);
    FOR_EACH (table, &capture->tables)
        array_free(&table->chunks);
    array_free(&capture->tables);
    arena_free(&capture->names);
    free(capture->path);
    free(capture);
}

const struct file_table *capture_find_table(const struct capture *capture, const char *name)
{
    FOR_EACH (table, &capture->tables)
        if (strcmp(table->declared.name, name) == 0)
            return table;
    return NULL;
}

static int64_t later_by(int64_t time_ns, int64_t offset_ns)
{
    return time_ns > INT64_MAX - offset_ns ? INT64_MAX : time_ns + offset_ns;
}

void capture_borrow(struct capture *capture, const struct lender *lender, int64_t offset_ns)
{
    const char *name = lender->declared->name;
    struct file_table *table =
        (struct file_table *)capture_find_table(capture, name)
            ?: array_push(&capture->tables, (struct file_table){*lender->declared});
    FOR_EACH (lent, &capture_find_table(lender->capture, name)->chunks) {
        struct chunk *chunk = array_push(&table->chunks, *lent);
        chunk->first_row = table->row_count;
        // A table without times has chunks that reach over all time.
        chunk->first_ns = lent->first_ns > 0 ? later_by(lent->first_ns, offset_ns) : lent->first_ns;
        chunk->last_ns = later_by(lent->last_ns, offset_ns);
        chunk->lender = lender;
        table->row_count += chunk->row_count;
    }
}

uint64_t capture_row_count(const struct capture *capture, const struct stored_table *table)
{
    const struct file_table *found = capture_find_table(capture, table->name);
    return found ? found->row_count : 0;
}

bool capture_check(const struct capture *capture, struct error *error)
{
    return !capture->damaged_offset ||
           fail_as_damaged(capture->damaged_lender ?: capture, capture->damaged_offset, error);
}
