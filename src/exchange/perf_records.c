#include "exchange/perf_records.h"

#include "base/cleanup.h"
#include "cpu/records.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

// One huge page: small ones take longer to fault in than to fill.
#define BLOCK_BYTES ((size_t)2 << 20)
#define MAPPED_BLOCK_BYTES ((size_t)8 << 20)
// Rounds that are larger than either of these are sorted in pieces.
#define BLOCK_LIMIT 512
#define QUEUE_LIMIT ((size_t)8 << 20)

enum {
    RECORD_FIRST_OF_PERF = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_END_OF_ROUND = 68,
    RECORD_PROCESSOR_TRACE = 71,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED_ALIGNED = 83,
};

// Waiting records stay where they were read or mapped, and their block is let go with the last.
struct block {
    size_t user_count;
    struct block *next_free;
    uint8_t *bytes;
    size_t mapped_bytes; // 0 for memory of our own
};

// There are two: the file's bytes, and what its compressed records unpack to.
struct stream {
    struct block *block;
    size_t start;
    size_t end;
    uint64_t skip_bytes; // a payload that follows its record
};

struct waiting {
    struct perf_record record;
    uint64_t arrival;
    struct block *block;
};

struct reader {
    struct perf_header *header;
    perf_record_taker *take;
    void *context;
    struct stream file;
    struct stream unpacked;
    ZSTD_DStream *zstd;
    ARRAY(struct block *) blocks;
    size_t own_block_count;
    struct block *free_blocks;
    ARRAY(struct waiting) queue;
    uint64_t record_count;
    uint64_t latest_ns;
    uint64_t settled_ns; // no record yet to come is older
    volatile sig_atomic_t has_lost_pages;
};

static __thread struct reader *current_reader;

static void release(struct reader *reader, struct block *block)
{
    if (!block || --block->user_count)
        return;
    if (block->mapped_bytes) {
        munmap(TAKE(block->bytes), block->mapped_bytes);
    } else {
        block->next_free = reader->free_blocks;
        reader->free_blocks = block;
    }
}

static int compare_waiting(const void *first_item, const void *second_item)
{
    const struct waiting *first = first_item;
    const struct waiting *second = second_item;
    return COMPARE(first->record.time_ns, second->record.time_ns)
               ?: COMPARE(first->arrival, second->arrival);
}

static bool deliver(struct reader *reader, uint64_t until_ns, struct error *error)
{
    array_sort(&reader->queue, compare_waiting);
    size_t done = 0;
    for (; done < reader->queue.count; done++) {
        const struct waiting *next = &reader->queue.items[done];
        if (next->record.time_ns > until_ns)
            break;
        if (done + 1 < reader->queue.count)
            record_prefetch(next[1].record.bytes);
        if (!reader->take(reader->context, &next->record, error))
            return false;
        release(reader, next->block);
    }
    reader->queue.count -= done;
    if (done)
        memmove(reader->queue.items, reader->queue.items + done,
                reader->queue.count * sizeof *reader->queue.items);
    return true;
}

static bool limit_queue(struct reader *reader, struct error *error)
{
    if ((reader->free_blocks || reader->own_block_count < BLOCK_LIMIT) &&
        reader->queue.count < QUEUE_LIMIT)
        return true;
    reader->header->is_sorted_in_pieces = true;
    return deliver(reader, UINT64_MAX, error);
}

// Leaves the stream with room to read into, behind the part of a record that it may hold.
static bool make_room(struct reader *reader, struct stream *stream, struct error *error)
{
    if (stream->block && stream->end < BLOCK_BYTES)
        return true;
    if (!limit_queue(reader, error))
        return false;
    struct block *block = reader->free_blocks;
    if (block) {
        reader->free_blocks = block->next_free;
    } else {
        block = *array_push(&reader->blocks, NEW(struct block));
        block->bytes = memory_allocate_filled(1, BLOCK_BYTES);
        reader->own_block_count++;
    }
    block->user_count = 1;
    stream->end -= stream->start;
    if (stream->block)
        memcpy(block->bytes, stream->block->bytes + stream->start, stream->end);
    release(reader, stream->block);
    stream->block = block;
    stream->start = 0;
    return true;
}

// A field of `sample_type` among the words that start a sample, or that end any other record.
static uint64_t read_field(struct cursor body, bool is_sample, uint64_t sample_type, uint64_t field)
{
    static const uint64_t from_start[] = {PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IP,   PERF_SAMPLE_TID,
                                          PERF_SAMPLE_TIME,       PERF_SAMPLE_ADDR, PERF_SAMPLE_ID};
    static const uint64_t from_end[] = {PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_CPU,
                                        PERF_SAMPLE_STREAM_ID,  PERF_SAMPLE_ID,
                                        PERF_SAMPLE_TIME,       PERF_SAMPLE_TID};
    if (!(sample_type & field))
        return 0;
    size_t bytes = 0;
    for (const uint64_t *other = is_sample ? from_start : from_end; *other != field; other++)
        bytes += sample_type & *other ? sizeof(uint64_t) : 0;
    cursor_take(&body, is_sample ? bytes : body.remaining - bytes - sizeof(uint64_t));
    return CURSOR_READ(&body, uint64_t);
}

static bool enqueue(struct reader *reader, struct block *block, struct bytes bytes, bool is_sample,
                    struct cursor body, struct error *error)
{
    const struct perf_header *header = reader->header;
    if (!header->events.count)
        return fail_damaged_perf(error, header, "it has records but describes no event");
    struct waiting waiting = {{bytes, is_sample}, reader->record_count, block};
    // perf gives every event its id in the same place, so the first event's layout finds it.
    const struct perf_event_attr *attributes = &header->events.items[0].attributes;
    if (is_sample || attributes->sample_id_all) {
        uint64_t field = attributes->sample_type & PERF_SAMPLE_IDENTIFIER ?: PERF_SAMPLE_ID;
        const uint64_t *event = map_find(
            &header->event_by_id, read_field(body, is_sample, attributes->sample_type, field));
        if (!event && is_sample && header->events.count > 1)
            return fail_damaged_perf(error, header, "record %lu is a sample of no known event",
                                     reader->record_count);
        waiting.record.event = event ? *event : 0;
        attributes = &header->events.items[waiting.record.event].attributes;
        waiting.record.time_ns =
            read_field(body, is_sample, attributes->sample_type, PERF_SAMPLE_TIME);
    }
    reader->latest_ns = GREATER(reader->latest_ns, waiting.record.time_ns);
    block->user_count++;
    array_push(&reader->queue, waiting);
    return true;
}

// A round reads every core's buffer once. What is older than all of the round before is complete.
static bool end_round(struct reader *reader, struct error *error)
{
    uint64_t settled_ns = reader->settled_ns;
    reader->settled_ns = reader->latest_ns;
    return deliver(reader, settled_ns, error);
}

static bool parse(struct reader *reader, struct stream *stream, struct error *error);

// All the compressed records together are one zstd stream, and a record may straddle two.
static bool unpack(struct reader *reader, struct cursor body, struct error *error)
{
    if (!reader->zstd && !(reader->zstd = ZSTD_createDStream()))
        return fail(error, "out of memory");
    struct stream *stream = &reader->unpacked;
    ZSTD_inBuffer in = {body.next, body.remaining, 0};
    for (bool is_full = true; is_full || in.pos < in.size;) {
        if (!make_room(reader, stream, error))
            return false;
        ZSTD_outBuffer out = {stream->block->bytes, BLOCK_BYTES, stream->end};
        size_t result = ZSTD_decompressStream(reader->zstd, &out, &in);
        if (ZSTD_isError(result))
            return fail_damaged_perf(error, reader->header, "record %lu does not unpack: %s",
                                     reader->record_count, ZSTD_getErrorName(result));
        stream->end = out.pos;
        is_full = out.pos == out.size;
        if (!parse(reader, stream, error))
            return false;
    }
    return true;
}

static bool take_own_record(struct reader *reader, struct stream *stream,
                            const struct perf_event_header *record, struct cursor body,
                            struct error *error)
{
    switch (record->type) {
    case RECORD_END_OF_ROUND:
        return end_round(reader, error);
    case RECORD_TRACING_DATA:
        stream->skip_bytes = CURSOR_READ(&body, uint32_t);
        return true;
    case RECORD_PROCESSOR_TRACE:
        reader->header->has_processor_trace = true;
        stream->skip_bytes = CURSOR_READ(&body, uint64_t);
        return true;
    case RECORD_COMPRESSED_ALIGNED:
    case RECORD_COMPRESSED:
        if (record->type == RECORD_COMPRESSED_ALIGNED) {
            uint64_t size = CURSOR_READ(&body, uint64_t);
            body.remaining = LESSER(body.remaining, size);
        }
        if (stream == &reader->unpacked)
            return fail_damaged_perf(error, reader->header, "it is compressed twice");
        return unpack(reader, body, error);
    default:
        return perf_header_take_record(reader->header, record, body, error);
    }
}

// Takes every whole record that the stream holds.
static bool parse(struct reader *reader, struct stream *stream, struct error *error)
{
    for (;;) {
        size_t skipped = LESSER(stream->skip_bytes, stream->end - stream->start);
        stream->skip_bytes -= skipped;
        stream->start += skipped;
        const uint8_t *start = stream->block->bytes + stream->start;
        struct cursor in = cursor_over(start, stream->end - stream->start);
        struct perf_event_header record = CURSOR_READ(&in, struct perf_event_header);
        if (in.overran || record.size > in.remaining + sizeof record)
            return true;
        reader->record_count++;
        if (record.size < sizeof record)
            return fail_damaged_perf(error, reader->header, "record %lu has a size of %u bytes",
                                     reader->record_count, record.size);
        stream->start += record.size;
        in.remaining = record.size - sizeof record;
        bool is_sample = record.type == PERF_RECORD_SAMPLE;
        if (record.type >= RECORD_FIRST_OF_PERF
                ? !take_own_record(reader, stream, &record, in, error)
                : !enqueue(reader, stream->block, (struct bytes){start, record.size}, is_sample, in,
                           error))
            return false;
    }
}

static bool read_stream(struct reader *reader, int fd, struct error *error)
{
    struct stream *stream = &reader->file;
    for (uint64_t left = reader->header->data_bytes; left;) {
        if (!make_room(reader, stream, error))
            return false;
        ssize_t size = TEMP_FAILURE_RETRY(
            read(fd, stream->block->bytes + stream->end, LESSER(left, BLOCK_BYTES - stream->end)));
        if (size < 0)
            return fail(error, "cannot read %s: %m", reader->header->path);
        if (!size)
            break;
        left -= (size_t)size;
        stream->end += (size_t)size;
        if (!parse(reader, stream, error))
            return false;
    }
    return true;
}

// Most of a recording is copies of stacks, of which unwinding looks at a few words. So a file is
// mapped: reading it would take longer than all the rest.
static bool map_file(struct reader *reader, int fd, uint64_t file_bytes, struct error *error)
{
    struct stream *stream = &reader->file;
    uint64_t end = LESSER((uint64_t)lseek(fd, 0, SEEK_CUR), file_bytes);
    const uint64_t data_end = end + LESSER(reader->header->data_bytes, file_bytes - end);
    while (end < data_end) {
        if (!limit_queue(reader, error))
            return false;
        uint64_t start = end - (stream->end - stream->start);
        release(reader, stream->block);
        stream->start = start % (size_t)getpagesize();
        start -= stream->start;
        stream->end = LESSER(data_end - start, MAPPED_BLOCK_BYTES);
        end = start + stream->end;
        void *bytes = mmap(NULL, stream->end, PROT_READ, MAP_PRIVATE, fd, (off_t)start);
        if (bytes == MAP_FAILED)
            return fail_with_remedy(error, "copy it to another file system", "cannot map %s: %m",
                                    reader->header->path);
        stream->block = *array_push(&reader->blocks, NEW(struct block));
        *stream->block = (struct block){1, .bytes = bytes, stream->end};
        if (!parse(reader, stream, error))
            return false;
    }
    return true;
}

static bool read_all(struct reader *reader, int fd, struct error *error)
{
    struct perf_header *header = reader->header;
    const struct stream *stream = &reader->file;
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)
            ? !map_file(reader, fd, (uint64_t)status.st_size, error)
            : !read_stream(reader, fd, error))
        return false;
    if ((stream->start < stream->end || stream->skip_bytes) && !header->is_unfinished)
        return fail_damaged_perf(error, header, "it is cut short within record %lu",
                                 reader->record_count + 1);
    header->is_unfinished |= reader->unpacked.start < reader->unpacked.end;
    return deliver(reader, UINT64_MAX, error);
}

// A mapped page is gone once the file has been cut, or cannot be read. Zeros stand in for its
// block, so that whatever was reading it can finish.
static void replace_lost_block(int number, siginfo_t *fault, UNUSED void *context)
{
    for (size_t index = 0; current_reader && index < current_reader->blocks.count; index++) {
        const struct block *block = current_reader->blocks.items[index];
        if (block->bytes &&
            (uintptr_t)fault->si_addr - (uintptr_t)block->bytes < block->mapped_bytes &&
            mmap(block->bytes, block->mapped_bytes, PROT_READ,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
            current_reader->has_lost_pages = true;
            return;
        }
    }
    signal(number, SIG_DFL);
    raise(number);
}

static bool read_guarded(struct reader *reader, int fd, struct error *error)
{
    struct sigaction previous;
    current_reader = reader;
    sigaction(SIGBUS,
              &(struct sigaction){.sa_sigaction = replace_lost_block, .sa_flags = SA_SIGINFO},
              &previous);
    bool succeeded = read_all(reader, fd, error);
    sigaction(SIGBUS, &previous, NULL);
    current_reader = NULL;
    if (reader->has_lost_pages)
        return fail_with_remedy(error, "import it again when nothing is writing to it",
                                "%s was cut short, or became unreadable, while it was being read",
                                reader->header->path);
    return succeeded;
}

bool perf_records_read(struct perf_header *header, int fd, perf_record_taker *take, void *context,
                       struct error *error)
{
    struct reader reader = {header, take, context};
    bool succeeded = read_guarded(&reader, fd, error);
    FOR_EACH (block, &reader.blocks) {
        if (!(*block)->mapped_bytes)
            free((*block)->bytes);
        else if ((*block)->bytes)
            munmap((*block)->bytes, (*block)->mapped_bytes);
        free(*block);
    }
    array_free(&reader.blocks);
    array_free(&reader.queue);
    ZSTD_freeDStream(reader.zstd);
    return succeeded;
}
