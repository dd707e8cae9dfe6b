#include "support/unit.h"

#include "base/file.h"
#include "capture/scan.h"
#include "capture/writer.h"

#include <math.h>

enum {
    TIME,
    NUMBER,
    REAL,
    TEXT
};
DEFINE_STORED_TABLE(mixed_table, "mixed", {"time_ns", STORED_SEQUENCE, ROLE_TIME},
                    {"number", STORED_INTEGER}, {"real", STORED_REAL}, {"text", STORED_BYTES});

static const char letters[] = "abcdefghij\0klmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz";

static void make_row(uint64_t *seed, int64_t index, union stored_value row[4])
{
    uint64_t random = unit_random(seed);
    row[TIME].integer = index * 1000 + (int64_t)(random % 999);
    row[NUMBER].integer = random % 50 ? (int64_t)unit_random(seed) >> (random % 64) : NULL_INTEGER;
    row[REAL].real = (double)(random % 1000) / 8;
    row[TEXT].bytes = (struct bytes){letters + random % 8, random % 40};
}

static int write_rows(char path[static 64], uint64_t seed, int64_t row_count, int64_t flush_every)
{
    int fd = unit_temporary_file(path);
    AUTO(capture_writer_free_at_exit) struct capture_writer *writer = capture_writer_new(fd, path);
    for (int64_t index = 0; index < row_count; index++) {
        union stored_value row[4];
        make_row(&seed, index, row);
        capture_append(writer, &mixed_table, row);
        if (index % flush_every == flush_every - 1)
            capture_writer_flush(writer);
    }
    assert_true(capture_writer_finish(writer, &(struct error){0}));
    return fd;
}

// Checks that the rows are the first of those written, and gives their number.
static int64_t verify_rows(struct capture *capture, uint64_t seed)
{
    int64_t index = 0;
    AUTO(scan_close) struct scan scan = scan_open(capture, &mixed_table);
    while (scan_next(&scan)) {
        for (size_t row = 0; row < scan.row_count; row++, index++) {
            union stored_value wanted[4];
            make_row(&seed, index, wanted);
            struct bytes text = scan_bytes(&scan, TEXT, row);
            assert_int_equal(scan_integer(&scan, TIME, row), wanted[TIME].integer);
            assert_int_equal(scan_integer(&scan, NUMBER, row), wanted[NUMBER].integer);
            assert_true(scan_real(&scan, REAL, row) == wanted[REAL].real);
            assert_int_equal(text.size, wanted[TEXT].bytes.size);
            assert_memory_equal(text.data, wanted[TEXT].bytes.data, text.size);
            assert_int_equal(scan_text(&scan, TEXT, row)[text.size], 0);
        }
    }
    assert_true(capture_check(capture, &(struct error){0}));
    return index;
}

static struct capture *open_or_fail(const char *path)
{
    struct capture *capture = NULL;
    if (!capture_open(path, &capture, &(struct error){0}))
        abort();
    return capture;
}

UNIT_TEST(capture_gives_back_what_was_written)
{
    static const int64_t row_counts[] = {0, 1, 2, 47, 8191, 8192, 8193, 30000};
    for (size_t seed = 0; seed < LENGTH(row_counts); seed++) {
        char path[64];
        AUTO_CLOSE int fd = write_rows(path, seed, row_counts[seed], INT64_MAX);
        AUTO(capture_close_at_exit) struct capture *capture = open_or_fail(path);
        assert_true(capture->is_whole);
        assert_int_equal(verify_rows(capture, seed), row_counts[seed]);
    }
}

UNIT_TEST(capture_cut_at_any_byte_opens_up_to_the_cut)
{
    char path[64];
    AUTO_CLOSE int fd = write_rows(path, 7, 60, 10);
    int64_t rows_before = 60;
    for (off_t size = lseek(fd, 0, SEEK_END) - 1; size >= 16; size--) {
        assert_int_equal(ftruncate(fd, size), 0);
        AUTO(capture_close_at_exit) struct capture *capture = open_or_fail(path);
        int64_t rows = verify_rows(capture, 7);
        assert_false(capture->is_whole);
        assert_true(rows == rows_before || rows == rows_before - 10);
        rows_before = rows;
    }
    assert_int_equal(rows_before, 0);
}

UNIT_TEST(capture_with_any_bit_flipped_is_refused)
{
    char path[64];
    AUTO_CLOSE int fd = write_rows(path, 9, 60, 20);
    uint64_t seed = 1;
    for (off_t offset = lseek(fd, 0, SEEK_END) - 1; offset >= 0; offset--) {
        uint8_t byte;
        assert_int_equal(pread(fd, &byte, 1, offset), 1);
        uint8_t flipped = byte ^ 1 << unit_random(&seed) % 8;
        assert_int_equal(pwrite(fd, &flipped, 1, offset), 1);
        struct capture *capture;
        struct error error;
        assert_false(capture_open(path, &capture, &error));
        assert_non_null(strstr(error.message, offset < 8 ? "not a hetscope capture" : "damaged"));
        assert_int_equal(pwrite(fd, &byte, 1, offset), 1);
    }
}

UNIT_TEST(capture_columns_are_matched_by_name)
{
    static const struct stored_column columns[] = {{"absent", STORED_INTEGER},
                                                   {"time_ns", STORED_INTEGER},
                                                   {"no_text", STORED_BYTES},
                                                   {"no_real", STORED_REAL},
                                                   {"text", STORED_INTEGER}};
    char path[64];
    AUTO_CLOSE int fd = write_rows(path, 3, 5, INT64_MAX);
    AUTO(capture_close_at_exit) struct capture *capture = open_or_fail(path);
    const struct stored_table later_table = {"mixed", columns, LENGTH(columns)};
    AUTO(scan_close) struct scan scan = scan_open(capture, &later_table);
    assert_true(scan_next(&scan));
    assert_int_equal(scan_integer(&scan, 0, 4), NULL_INTEGER);
    assert_in_range(scan_integer(&scan, 1, 4), 4000, 4999);
    assert_string_equal(scan_text(&scan, 2, 4), "");
    assert_true(isnan(scan_real(&scan, 3, 4)));
    assert_int_equal(scan_integer(&scan, 4, 4), NULL_INTEGER);
}

UNIT_TEST(capture_scan_skips_chunks_outside_the_range)
{
    char path[64];
    AUTO_CLOSE int fd = write_rows(path, 3, 100, 10);
    AUTO(capture_close_at_exit) struct capture *capture = open_or_fail(path);
    AUTO(scan_close) struct scan scan = scan_open(capture, &mixed_table);
    scan.from_ns = 35000;
    scan.to_ns = 45000;
    for (uint64_t first_row = 30; first_row <= 40; first_row += 10) {
        assert_true(scan_next(&scan));
        assert_int_equal(scan.first_row, first_row);
    }
    assert_false(scan_next(&scan));
}
