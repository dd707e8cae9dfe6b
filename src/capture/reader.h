// Opens a capture: checks every chunk and indexes them. Rows are read through scan.h.
// The file is untrusted: whole chunks with right checksums may still hold any values.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "capture/format.h"
#include "capture/schema.h"

#include <stdatomic.h>

// Another capture, whose chunks of one table this one shows as its own.
struct lender {
    struct capture *capture;
    const struct stored_table *declared; // as that file declares the table
    // Rewrites the integers of a column, as they are unpacked.
    void (*translate)(const struct lender *lender, const char *column, int64_t *values,
                      size_t count);
    const void *context;
};

struct chunk {
    uint64_t payload_offset;
    uint64_t first_row; // rows of this table in the chunks before
    uint32_t payload_bytes;
    uint32_t row_count;
    int64_t first_ns;
    int64_t last_ns;
    const struct lender *lender; // NULL for a chunk of this file
};

// A table as the file declares it.
struct file_table {
    struct stored_table declared;
    ARRAY(struct chunk) chunks;
    uint64_t row_count;
};

struct capture {
    int fd;
    char *path;
    uint64_t indexed_bytes; // up to the end of the last whole chunk
    bool is_whole;          // false where it was cut short or is still being written
    ARRAY(struct file_table) tables;
    struct arena names;
    atomic_uint_fast64_t damaged_offset; // set by a scan that met a chunk it could not unpack
    const struct capture *_Atomic damaged_lender; // where that chunk was a borrowed one
};

// One that was cut short opens up to its last whole chunk.
bool capture_open(const char *path, struct capture **out, struct error *error);
void capture_close(struct capture *capture);
DEFINE_CLEANUP(struct capture, capture_close)

// Indexes the chunks written since. No scan may be open.
bool capture_follow(struct capture *capture, struct error *error);

// Appends the lender's chunks, this much later. The lender must outlast the capture.
void capture_borrow(struct capture *capture, const struct lender *lender, int64_t offset_ns);

// NULL where the capture has no such table.
const struct file_table *capture_find_table(const struct capture *capture, const char *name);
uint64_t capture_row_count(const struct capture *capture, const struct stored_table *table);

// A scan ends early at a chunk that it cannot unpack. Ask this before trusting what scans gave.
bool capture_check(const struct capture *capture, struct error *error);

bool capture_read_payload(const struct capture *capture, const struct chunk *chunk,
                          struct buffer *payload);
