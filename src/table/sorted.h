// A table that keeps the rows which come first by one column, in memory bounded by their number.
// Equal rows stay in the order given, and NULL comes last either way.
#pragma once

#include "table/kept.h"

struct sorted_table {
    struct table table;
    size_t key_column;
    bool is_descending;
    size_t wanted_count;
    bool is_cut; // rows have been dropped, so the last wanted one is a bar that others must pass
    struct kept_table kept;
};

struct sorted_table sorted_table_make(const struct column *columns, size_t column_count,
                                      size_t key_column, bool is_descending, size_t wanted_count);

// Leaves the wanted rows, in order, in `kept`.
void sorted_table_finish(struct sorted_table *sorted);
void sorted_table_free(struct sorted_table *sorted);
