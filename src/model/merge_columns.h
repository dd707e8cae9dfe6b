// What the columns of stored tables mean, as far as merging must know.
#pragma once

#include "model/merge.h"

// Turns a member's values into the merged capture's, in place.
void merge_translate(const struct member *member, const char *table, const char *column,
                     int64_t *values, size_t count);
