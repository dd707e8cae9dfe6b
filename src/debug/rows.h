// A view's rows in memory, for a face that lays them out itself.
#pragma once

#include "debug/view.h"
#include "table/kept.h"

#define AUTO_ROWS AUTO(kept_table_free) struct kept_table

// `rows` starts as all zeros, and is to be freed whether or not this fails.
bool debug_rows(struct debugger *debugger, const char *view, struct debug_question question,
                struct kept_table *rows, struct error *error);

// NULL or 0 for a cell that is NULL.
const char *debug_text(const struct kept_table *rows, size_t row, const char *column);
int64_t debug_number(const struct kept_table *rows, size_t row, const char *column);
struct cell debug_cell(const struct kept_table *rows, size_t row, const char *column);
