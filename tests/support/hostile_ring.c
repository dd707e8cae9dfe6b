#include "support/hostile_ring.h"

#include "base/clock.h"
#include "capture/opencl_tables.h"
#include "capture/reader.h"
#include "record/trace/stream.h"

#include <sys/mman.h>

#define RING_WORDS (RING_BYTES_MINIMUM / sizeof(uint64_t))

static uint64_t *add_record(uint64_t *out, struct record_header header, struct cursor *script)
{
    memcpy(out, &header, sizeof header);
    for (size_t index = 1; index < header.word_count; index++) {
        uint8_t choice = CURSOR_READ(script, uint8_t);
        out[index] = choice < 200 ? choice % 4 : CURSOR_READ(script, uint64_t);
    }
    return out + GREATER(header.word_count, 1);
}

// A site comes first, or no call would get past the decoder.
static uint64_t *add_site(uint64_t *out)
{
    static const char text[24] = "clCall\0size\0";
    memcpy(out, &(struct record_header){RECORD_TEXT, FLAG_FIRST_PIECE, 4, sizeof text}, 8);
    memcpy(out + 1, text, sizeof text);
    memcpy(out + 4, &(struct record_header){RECORD_SITE, FLAG_HAS_TEXT, 2}, 8);
    return out + 6;
}

static void decode(struct recording *recording, struct cursor script)
{
    AUTO_FREE uint64_t *ring = memory_allocate(1, RING_BYTES_MINIMUM + RECORD_BYTES_LIMIT);
    struct trace trace = {recording, tick_clock_make(false, recording->origin_ns), .has_gap = true,
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    struct traced_process process = {1};
    struct rows *rows = rows_new(&trace);
    AUTO_FREE struct stream *stream = NEW(struct stream);
    stream->process = &process;
    uint64_t position = 0;
    for (uint64_t *end = add_site(ring); script.remaining && end < ring + RING_WORDS - 64;) {
        uint8_t choices[4];
        cursor_read(&script, choices, sizeof choices);
        struct record_header header = {
            RECORD_ENTER + choices[0] % (choices[0] < 128 ? 2 : 24), choices[1] % 8,
            choices[2] % 40, choices[3] < 230 ? choices[3] % 3 : CURSOR_READ(&script, uint32_t)};
        // It would signal the thread that runs a real recording.
        if (header.type != RECORD_PAUSE)
            end = add_record(end, header, &script);
        uint64_t head = (uint64_t)(end - ring) * sizeof *ring;
        if (choices[1] > 127 && !stream_decode(stream, rows, (const char *)ring,
                                               RING_BYTES_MINIMUM - 1, &position, head))
            position = head;
    }
    stream_end_thread(stream, rows);
    stream_free(stream);
    rows_flush(rows);
    rows_free(rows);
    intern_free(&trace.functions);
}

uint64_t hostile_ring_decode(const uint8_t *script, size_t size)
{
    AUTO_CLOSE int fd = memfd_create("capture", MFD_CLOEXEC);
    AUTO_FREE char *path = memory_format("/proc/self/fd/%d", fd);
    AUTO(capture_writer_free_at_exit) struct capture_writer *writer = capture_writer_new(fd, path);
    AUTO(stack_store_free_at_exit) struct stack_store *stacks = stack_store_new(writer);
    decode(&(struct recording){.writer = writer, .stacks = stacks, .origin_ns = clock_now_ns()},
           cursor_over(script, size));
    struct error error;
    AUTO(capture_close_at_exit) struct capture *capture = NULL;
    if (!capture_writer_finish(writer, &error) || !capture_open(path, &capture, &error))
        abort();
    return capture_row_count(capture, &calls_table);
}
