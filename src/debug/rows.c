#include "debug/rows.h"

#include <string.h>

bool debug_rows(struct debugger *debugger, const char *name, struct debug_question question,
                struct kept_table *rows, struct error *error)
{
    struct debug_view view;
    if (!debug_view_find(name, &view, error))
        return false;
    *rows = kept_table_make(view.columns, view.column_count);
    return debugger_view(debugger, &view, &question, &rows->table, error);
}

struct cell debug_cell(const struct kept_table *rows, size_t row, const char *column)
{
    for (size_t index = 0; row < rows->row_count && index < rows->table.column_count; index++)
        if (!strcmp(rows->table.columns[index].name, column))
            return kept_table_row(rows, row)[index];
    return cell_null();
}

const char *debug_text(const struct kept_table *rows, size_t row, const char *column)
{
    struct cell cell = debug_cell(rows, row, column);
    return cell.kind == CELL_TEXT ? cell.text : NULL;
}

int64_t debug_number(const struct kept_table *rows, size_t row, const char *column)
{
    struct cell cell = debug_cell(rows, row, column);
    return cell.kind == CELL_INTEGER ? cell.integer : 0;
}
