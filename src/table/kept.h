// A table that keeps its rows in memory.
#pragma once

#include "base/arena.h"
#include "table/table.h"

struct kept_table {
    struct table table;
    size_t row_count;
    ARRAY(struct cell) cells;
    struct arena texts;
};

struct kept_table kept_table_make(const struct column *columns, size_t column_count);
void kept_table_free(struct kept_table *kept);

static inline const struct cell *kept_table_row(const struct kept_table *kept, size_t row)
{
    return kept->cells.items + row * kept->table.column_count;
}
