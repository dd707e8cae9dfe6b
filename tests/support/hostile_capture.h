// Captures whose checksums are right and whose values are anything, and running every view on one.
#pragma once

#include "base/cursor.h"

// Writes rows of every stored table. The script's bytes choose the tables and the values.
void hostile_capture_write(int fd, struct cursor script);

// Runs every view, filtered and not, and some joins. Gives the number of rows that came out.
uint64_t hostile_capture_read(const char *path);
uint64_t hostile_captures_read(char *const *paths, size_t path_count); // as one
