// Appends chunks to a capture. Any thread may call these.
//
// A write that fails, on a full disk say, ends the file where it stands: it opens as one cut short,
// later rows are discarded, and capture_writer_check tells why.
#pragma once

#include "base/cleanup.h"
#include "base/error.h"
#include "capture/batch.h"
#include "capture/reader.h"

struct capture_writer;

// Borrows the descriptor. `path` is for messages.
struct capture_writer *capture_writer_new(int fd, const char *path);
void capture_writer_free(struct capture_writer *writer);
DEFINE_CLEANUP(struct capture_writer, capture_writer_free)

// Adds a row through a batch that the writer keeps; columns left out are 0 or empty:
//     CAPTURE_APPEND(writer, &facts_table, [FACT_NAME] = {STORED_TEXT("host")}, ...);
void capture_append(struct capture_writer *writer, const struct stored_table *table,
                    const union stored_value *values);
#define CAPTURE_APPEND(writer, table, ...)                                                         \
    capture_append(writer, table, (const union stored_value[STORED_COLUMN_LIMIT]){__VA_ARGS__})

// Writes a thread's own batch, which it fills without a lock and packs with its own codec. Rows
// from capture_append go first, so that a file cut anywhere holds what these rows refer to.
void capture_write_batch(struct capture_writer *writer, struct batch *batch, struct codec *codec);

// Copies a table as it is stored, whether or not this hetscope knows it. The capture must outlive
// the writer, and no rows may be added to the copy. False where it cannot be read.
bool capture_writer_copy_table(struct capture_writer *writer, const struct capture *capture,
                               const struct file_table *table);

// Writes the rows from capture_append.
void capture_writer_flush(struct capture_writer *writer);

// How rows are held back, for --keep-last.
struct holding {
    // A row of `begun` is completed by a later one of `ended`, and stays as long as that does.
    const struct stored_table *begun, *ended;
    // These are held although they come through capture_append.
    const struct stored_table *appended[2];
    // Sees all other rows of capture_append first, on their threads. Gives true for one it takes.
    bool (*divert)(void *context, const struct stored_table *table,
                   const union stored_value *values);
    // Gives the capture's identifier for a stack in a held row, when that is written.
    int64_t (*save_stack)(void *context, int64_t stack);
    void *context;
};

// From here on, what capture_write_batch is given stays in memory until it is dropped or written.
void capture_writer_hold(struct capture_writer *writer, struct holding holding);
// For a row that was diverted.
void capture_append_now(struct capture_writer *writer, const struct stored_table *table,
                        const union stored_value *values);
// Gives the time before which nothing is held now: an earlier one, where unfinished rows stayed.
int64_t capture_writer_drop_held(struct capture_writer *writer, int64_t given_before_clock_ns);
void capture_writer_write_held(struct capture_writer *writer);

bool capture_writer_check(struct capture_writer *writer, struct error *error);
uint64_t capture_writer_size_bytes(struct capture_writer *writer);

// Flushes, and marks the capture as whole.
bool capture_writer_finish(struct capture_writer *writer, struct error *error);
