#include "table/sorted.h"

#include "base/cleanup.h"

#include <strings.h>

static double number_of(struct cell cell)
{
    return cell.kind == CELL_INTEGER ? (double)cell.integer : cell.real;
}

static int compare_values(struct cell first, struct cell second)
{
    if (first.kind == CELL_TEXT && second.kind == CELL_TEXT)
        return strcasecmp(first.text, second.text);
    if (first.kind == CELL_TEXT || second.kind == CELL_TEXT)
        return COMPARE(first.kind, second.kind);
    if (first.kind == CELL_INTEGER && second.kind == CELL_INTEGER)
        return COMPARE(first.integer, second.integer);
    return COMPARE(number_of(first), number_of(second));
}

static int compare_rows(const struct sorted_table *sorted, const struct cell *first_row,
                        const struct cell *second_row)
{
    struct cell first = first_row[sorted->key_column];
    struct cell second = second_row[sorted->key_column];
    if (first.kind == CELL_NULL || second.kind == CELL_NULL)
        return COMPARE(first.kind == CELL_NULL, second.kind == CELL_NULL);
    return (sorted->is_descending ? -1 : 1) * compare_values(first, second);
}

static int compare_positions(const void *first, const void *second, void *context)
{
    const struct sorted_table *sorted = context;
    size_t rows[] = {*(const size_t *)first, *(const size_t *)second};
    int order = compare_rows(sorted, kept_table_row(&sorted->kept, rows[0]),
                             kept_table_row(&sorted->kept, rows[1]));
    return order ? order : COMPARE(rows[0], rows[1]);
}

void sorted_table_finish(struct sorted_table *sorted)
{
    size_t row_count = sorted->kept.row_count;
    AUTO_FREE size_t *order = memory_allocate(row_count, sizeof *order);
    for (size_t row = 0; row < row_count; row++)
        order[row] = row;
    qsort_r(order, row_count, sizeof *order, compare_positions, sorted);
    struct kept_table first = kept_table_make(sorted->table.columns, sorted->table.column_count);
    for (size_t rank = 0; rank < LESSER(row_count, sorted->wanted_count); rank++)
        table_add_row(&first.table, kept_table_row(&sorted->kept, order[rank]));
    kept_table_free(&sorted->kept);
    sorted->kept = first;
    sorted->is_cut |= row_count > sorted->wanted_count;
}

static bool consider_row(struct table *table, const struct cell *cells)
{
    struct sorted_table *sorted = (struct sorted_table *)table;
    if (sorted->is_cut &&
        compare_rows(sorted, cells, kept_table_row(&sorted->kept, sorted->wanted_count - 1)) >= 0)
        return true;
    table_add_row(&sorted->kept.table, cells);
    if (sorted->kept.row_count == 2 * sorted->wanted_count)
        sorted_table_finish(sorted);
    return true;
}

struct sorted_table sorted_table_make(const struct column *columns, size_t column_count,
                                      size_t key_column, bool is_descending, size_t wanted_count)
{
    return (struct sorted_table){
        .table = {columns, column_count, consider_row},
        .key_column = key_column,
        .is_descending = is_descending,
        .wanted_count = GREATER(wanted_count, (size_t)1),
        .kept = kept_table_make(columns, column_count),
    };
}

void sorted_table_free(struct sorted_table *sorted)
{
    table_free_notes(&sorted->table);
    kept_table_free(&sorted->kept);
}
