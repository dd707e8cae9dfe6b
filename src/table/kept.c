#include "table/kept.h"

static bool keep_row(struct table *table, const struct cell *cells)
{
    struct kept_table *kept = (struct kept_table *)table;
    for (size_t column = 0; column < table->column_count; column++) {
        struct cell *cell = array_push(&kept->cells, cells[column]);
        if (cell->kind == CELL_TEXT)
            cell->text = arena_copy_text(&kept->texts, cell->text);
    }
    kept->row_count++;
    return true;
}

struct kept_table kept_table_make(const struct column *columns, size_t column_count)
{
    return (struct kept_table){.table = {columns, column_count, keep_row}};
}

void kept_table_free(struct kept_table *kept)
{
    table_free_notes(&kept->table);
    array_free(&kept->cells);
    arena_free(&kept->texts);
    kept->row_count = 0;
}
