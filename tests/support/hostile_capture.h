// Captures whose checksums are right and whose values are anything, and running every view on one.
#pragma once

#include "base/cursor.h"
#include "capture/batch.h"

// One value, as the script chooses. It may point into `words`.
#define HOSTILE_VALUE_BYTES (9 * sizeof(int64_t))
union stored_value hostile_value(enum stored_type type, struct cursor *script, int64_t *words);

// Writes rows of every stored table. The script's bytes choose the tables and the values.
void hostile_capture_write(int fd, struct cursor script);

// Runs every view, filtered and not, and some joins. Gives the number of rows that came out.
uint64_t hostile_capture_read(const char *path);
uint64_t hostile_captures_read(char *const *paths, size_t path_count); // as one

// Only one of 32 shares of that, which is what a fuzzer has time for.
void hostile_captures_read_share(char *const *paths, size_t path_count, uint8_t share);
