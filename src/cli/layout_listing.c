#include "cli/layouts.h"

#include "base/cleanup.h"
#include "table/escape.h"

#define HEADING_COLUMN_COUNT 3

static bool is_same_cell(struct cell first, struct cell second)
{
    return first.kind == second.kind &&
           (first.kind == CELL_TEXT ? strcmp(first.text, second.text) == 0
                                    : first.kind == CELL_NULL || first.integer == second.integer);
}

static bool is_same_section(const struct cell *first, const struct cell *second)
{
    for (size_t column = 0; column < HEADING_COLUMN_COUNT; column++)
        if (!is_same_cell(first[column], second[column]))
            return false;
    return true;
}

static void print_heading(const struct cell *row, bool is_first, FILE *stream)
{
    AUTO(buffer_free) struct buffer text = {0};
    escape_terminal(&text, row[0].text);
    if (row[1].integer > 1)
        buffer_format(&text, " (variant %lld)", (long long)row[1].integer);
    buffer_append_text(&text, ", in ");
    escape_terminal(&text, row[2].text ?: "no known line");
    fprintf(stream, "%s%s%s%s\n", is_first ? "" : "\n", printer_style(stream, STYLE_BOLD),
            text.data, printer_style(stream, STYLE_RESET));
}

void layout_listing(const struct kept_table *rows, struct print_settings settings, FILE *stream)
{
    settings.leaves_null_blank = true;
    for (size_t first = 0, row = 0; first < rows->row_count; first = row) {
        const struct cell *heading = kept_table_row(rows, first);
        print_heading(heading, !first, stream);
        AUTO(printer_free)
        struct printer printer =
            printer_make(stream, settings, rows->table.columns + HEADING_COLUMN_COUNT,
                         rows->table.column_count - HEADING_COLUMN_COUNT);
        for (; row < rows->row_count && is_same_section(heading, kept_table_row(rows, row)); row++)
            table_add_row(&printer.table, kept_table_row(rows, row) + HEADING_COLUMN_COUNT);
        printer_finish(&printer, &(struct error){0}); // the caller checks the stream
    }
    printer_print_notes(&rows->table, stream);
}
