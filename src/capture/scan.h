// Reads a stored table a chunk at a time, unpacking only the columns that are asked for:
//
//     AUTO(scan_close) struct scan scan = scan_open(capture, &calls_table);
//     while (scan_next(&scan)) {
//         const int64_t *durations = scan_integers(&scan, CALL_DURATION);
//         for (size_t row = 0; row < scan.row_count; row++) ...
//     }
//
// What the accessors return holds until the scan moves. Threads may scan one capture side by side.
#pragma once

#include "capture/reader.h"

struct scan_column {
    bool is_unpacked;
    struct bytes block; // empty where the file lacks the column
    bool is_sequence;
    int64_t *values; // of a bytes column, the offsets into `text`, and one for the end
    struct buffer text;
};

struct scan {
    // Set these before scan_next to skip chunks that lie wholly outside. Rows are not filtered.
    int64_t from_ns;
    int64_t to_ns;

    size_t row_count;   // in this chunk
    uint64_t first_row; // rows of the table before this chunk
    size_t next_chunk;

    struct capture *capture;
    const struct stored_table *table;
    const struct file_table *source; // NULL where the capture lacks the table
    struct codec *codec;
    struct buffer payload;
    struct scan_column columns[STORED_COLUMN_LIMIT];
};

struct scan scan_open(struct capture *capture, const struct stored_table *table);
void scan_close(struct scan *scan);

bool scan_next(struct scan *scan);

// Moves to the chunk with this index in `source->chunks`, whatever its times.
bool scan_seek(struct scan *scan, size_t chunk_index);

// Moves to the chunk that holds this row of the table, and gives the row's place in it. The row
// must be below capture_row_count. Where the chunk is damaged, its values read as NULL.
size_t scan_seek_row(struct scan *scan, uint64_t table_row);

const int64_t *scan_integers(struct scan *scan, size_t column) NEVER_NULL;
double scan_real(struct scan *scan, size_t column, size_t row);

// The data is followed by a NUL, and is not aligned.
struct bytes scan_bytes(struct scan *scan, size_t column, size_t row);

static inline int64_t scan_integer(struct scan *scan, size_t column, size_t row)
{
    const struct scan_column *state = &scan->columns[column];
    return (LIKELY(state->is_unpacked) ? state->values : scan_integers(scan, column))[row];
}

static inline const char *scan_text(struct scan *scan, size_t column, size_t row)
{
    return scan_bytes(scan, column, row).data;
}

// Runs its body with `row` at each row of each chunk in turn. `break` leaves only the chunk.
// NOLINTBEGIN(bugprone-macro-parentheses): `row` is a name being declared
#define SCAN_EACH_ROW(row, scan)                                                                   \
    while (scan_next(scan))                                                                        \
        for (size_t row = 0; row < (scan)->row_count; row++)
// NOLINTEND(bugprone-macro-parentheses)
