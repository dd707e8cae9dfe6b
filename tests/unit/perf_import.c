#include "support/unit.h"

#include "base/file.h"
#include "exchange/perf_import.h"
#include "exchange/perf_records.h"

#include <zstd.h>

#define CORE_COUNT 3

struct made_sample {
    struct perf_event_header header;
    uint64_t id;
    uint64_t address;
    uint32_t pid, tid;
    uint64_t time_ns;
    uint64_t chain_length;
};

static void add_record(struct buffer *out, uint32_t type, const void *body, size_t size)
{
    struct perf_event_header header = {type, 0, sizeof header + size};
    buffer_append(out, &header, sizeof header);
    buffer_append(out, body, size);
}

static void add_events(struct buffer *out)
{
    buffer_append(out, "PERFILE2\x10\0\0\0\0\0\0\0", 16);
    for (uint64_t id = 1; id <= 2; id++) {
        struct {
            struct perf_event_attr attributes;
            uint64_t id;
        } event = {{PERF_TYPE_HARDWARE, sizeof event.attributes, id, .sample_period = 1000}, id};
        event.attributes.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                       PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN;
        add_record(out, 64, &event, sizeof event);
    }
}

// The samples have the times 1, 2, 3... As in perf, a round empties each core's buffer in turn,
// while the others go on filling.
static void add_rounds(struct buffer *out, uint64_t sample_count, uint64_t *seed)
{
    struct buffer cores[CORE_COUNT] = {0};
    for (uint64_t time_ns = 0, turn = 0, last_turns = 0; last_turns < 2 * CORE_COUNT; turn++) {
        for (uint64_t left = unit_random(seed) % 50; left && time_ns < sample_count; left--) {
            time_ns++;
            size_t chain_bytes = unit_random(seed) % 60 * sizeof(uint64_t);
            struct made_sample sample = {{PERF_RECORD_SAMPLE, 2, sizeof sample + chain_bytes},
                                         1 + time_ns % 2,
                                         4096,
                                         7,
                                         7,
                                         time_ns,
                                         chain_bytes / 8};
            struct buffer *core = &cores[unit_random(seed) % CORE_COUNT];
            buffer_append(core, &sample, sizeof sample);
            memset(buffer_extend(core, chain_bytes), (int)(time_ns % 16), chain_bytes);
        }
        last_turns += time_ns == sample_count;
        buffer_append(out, cores[turn % CORE_COUNT].data, cores[turn % CORE_COUNT].size);
        buffer_free(&cores[turn % CORE_COUNT]);
        if (turn % CORE_COUNT == CORE_COUNT - 1)
            add_record(out, 68, NULL, 0);
    }
}

// Cut into records of both of perf's kinds, at any byte.
static void add_compressed(struct buffer *out, const struct buffer *plain, uint64_t *seed)
{
    size_t room = ZSTD_compressBound(plain->size);
    AUTO_FREE char *packed = memory_allocate(room, 1);
    size_t total = ZSTD_compress(packed, room, plain->data, plain->size, 1);
    for (uint64_t done = 0, size; done < total; done += size) {
        size = LESSER(1 + unit_random(seed) % 3000, total - done);
        AUTO(buffer_free) struct buffer aligned = {0};
        buffer_append(&aligned, &size, sizeof size);
        buffer_append(&aligned, packed + done, size);
        buffer_append(&aligned, "\0\0\0\0\0\0\0", -size % 8);
        if (size % 2)
            add_record(out, 81, packed + done, size);
        else
            add_record(out, 83, aligned.data, aligned.size);
    }
}

static struct buffer make_recording(uint64_t sample_count, bool is_compressed, uint64_t *seed)
{
    struct buffer recording = {0};
    add_events(&recording);
    AUTO(buffer_free) struct buffer plain = {0};
    add_rounds(is_compressed ? &plain : &recording, sample_count, seed);
    if (is_compressed)
        add_compressed(&recording, &plain, seed);
    return recording;
}

static int open_bytes(const struct buffer *bytes)
{
    char path[64];
    int fd = unit_temporary_file(path);
    assert_true(file_write_all(fd, bytes->data, bytes->size));
    assert_int_equal(lseek(fd, 0, SEEK_SET), 0);
    return fd;
}

static bool expect_next(void *count, const struct perf_record *record, UNUSED struct error *error)
{
    struct made_sample sample;
    memcpy(&sample, record->bytes.data, sizeof sample);
    assert_int_equal(sample.time_ns, ++*(uint64_t *)count);
    assert_int_equal(record->time_ns, sample.time_ns);
    assert_int_equal(record->event, sample.id - 1);
    if (sample.chain_length)
        assert_int_equal(((const char *)record->bytes.data)[record->bytes.size - 1],
                         sample.time_ns % 16);
    return true;
}

UNIT_TEST(perf_records_come_whole_and_in_order)
{
    for (uint64_t round = 0, seed = 1; round < 4; round++) {
        uint64_t sample_count = 8000 + unit_random(&seed) % 20000;
        AUTO(buffer_free) struct buffer recording = make_recording(sample_count, round % 2, &seed);
        AUTO_CLOSE int fd = open_bytes(&recording);
        AUTO(perf_header_free) struct perf_header header;
        struct error error;
        uint64_t count = 0;
        assert_true(perf_header_read(&header, fd, "made", &error));
        assert_true(perf_records_read(&header, fd, expect_next, &count, &error));
        assert_int_equal(count, sample_count);
    }
}

static bool cut_and_read(void *fd, const struct perf_record *record, UNUSED struct error *error)
{
    assert_int_equal(ftruncate(*(int *)fd, 0), 0);
    (void)*(const volatile char *)record->bytes.data;
    return true;
}

UNIT_TEST(perf_records_of_a_file_that_is_cut_meanwhile_are_refused)
{
    for (uint64_t round = 0, seed = 3; round < 2; round++) {
        AUTO(buffer_free) struct buffer recording = make_recording(8000, round, &seed);
        AUTO_CLOSE int fd = open_bytes(&recording);
        AUTO(perf_header_free) struct perf_header header;
        struct error error;
        assert_true(perf_header_read(&header, fd, "made", &error));
        assert_false(perf_records_read(&header, fd, cut_and_read, &fd, &error));
        assert_non_null(strstr(error.message, "while it was being read"));
    }
}

UNIT_TEST(perf_import_takes_or_refuses_any_damage)
{
    size_t refusals = 0;
    for (uint64_t round = 0, seed = 2; round < 300; round++) {
        AUTO(buffer_free) struct buffer recording = make_recording(6, round % 4 == 0, &seed);
        for (uint64_t left = round % 7; left; left--)
            recording.data[unit_random(&seed) % recording.size] = (char)unit_random(&seed);
        AUTO_CLOSE int input = open_bytes(&recording);
        char path[64];
        AUTO_CLOSE int output = unit_temporary_file(path);
        AUTO(capture_writer_free_at_exit)
        struct capture_writer *writer = capture_writer_new(output, path);
        struct error error;
        uint64_t count;
        bool is_taken = perf_import(input, "made", writer, &count, &error);
        assert_true(round % 7 || (is_taken && count == 6));
        assert_true(is_taken || (strstr(error.message, "made") && *error.remedy));
        refusals += !is_taken;
    }
    assert_true(refusals > 30);
}
