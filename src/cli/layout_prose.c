#include "cli/layouts.h"

#include "base/cleanup.h"
#include "table/escape.h"
#include "table/fit.h"
#include "table/printer.h"
#include "table/units.h"

#define INDENT 4

// The first cells of a row, as in "pid 7, Program#2". A bare number needs its column's name.
static void print_heading(const struct kept_table *rows, size_t row, size_t cell_count,
                          FILE *stream)
{
    AUTO(buffer_free) struct buffer text = {0};
    for (size_t index = 0; index < cell_count; index++) {
        const struct column *column = &rows->table.columns[index];
        struct cell cell = kept_table_row(rows, row)[index];
        if (column->is_detail || cell.kind == CELL_NULL)
            continue;
        buffer_append_text(&text, text.size ? ", " : "");
        if (column->type == COLUMN_INTEGER)
            buffer_format(&text, "%.*s ", (int)strcspn(column->name, "_"), column->name);
        escape_terminal(&text, cell.kind == CELL_TEXT ? cell.text
                                                      : units_of_cell(column->type, cell).text);
    }
    fprintf(stream, "%s%s%s%s\n", row ? "\n" : "", printer_style(stream, STYLE_BOLD),
            buffer_text(&text), printer_style(stream, STYLE_RESET));
}

void layout_paragraphs(const struct kept_table *rows, FILE *stream)
{
    size_t first = rows->table.column_count - 2;
    for (size_t row = 0; row < rows->row_count; row++) {
        print_heading(rows, row, first, stream);
        AUTO(buffer_free) struct buffer text = {0};
        for (size_t column = first; column < rows->table.column_count; column++) {
            buffer_append_text(&text, column == first ? "    " : "  > ");
            fit_wrapped(&text, kept_table_row(rows, row)[column].text ?: "", INDENT,
                        fit_line_width(stream) - INDENT, SIZE_MAX);
            fit_end_line(&text);
        }
        fputs(buffer_text(&text), stream);
    }
    if (!rows->row_count)
        fputs("Nothing found.\n", stream);
    printer_print_notes(&rows->table, stream);
}

void layout_documents(const struct kept_table *rows, FILE *stream)
{
    size_t last = rows->table.column_count - 1;
    for (size_t row = 0; row < rows->row_count; row++) {
        print_heading(rows, row, last, rows->row_count > 1 ? stream : stderr);
        AUTO(buffer_free) struct buffer text = {0};
        escape_terminal_lines(&text, kept_table_row(rows, row)[last].text ?: "");
        fprintf(stream, "%s%s", buffer_text(&text),
                text.size && text.data[text.size - 1] != '\n' ? "\n" : "");
    }
    if (!rows->row_count)
        fputs("Nothing found.\n", stderr);
    printer_print_notes(&rows->table, stderr);
}
