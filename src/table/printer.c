#include "table/printer.h"

#include "base/cleanup.h"
#include "base/progress.h"
#include "table/escape.h"
#include "table/units.h"

#define SIZING_ROWS 2000
#define FLUSH_BYTES 65536
// One long name must not push every other row's numbers off the screen.
#define PADDING_LIMIT 60

const char *printer_style(FILE *stream, const char *style)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    bool is_refused = (no_colour && *no_colour) || (terminal && strcmp(terminal, "dumb") == 0);
    return !is_refused && isatty(fileno(stream)) ? style : "";
}

static void append_number(struct buffer *out, struct cell cell)
{
    if (cell.kind == CELL_INTEGER)
        units_append_integer(out, cell.integer);
    else
        units_append_real(out, cell.real);
}

void printer_append_json(struct buffer *out, struct cell cell)
{
    if (cell.kind == CELL_NULL)
        buffer_append_text(out, "null");
    else if (cell.kind == CELL_TEXT)
        escape_json(out, cell.text);
    else
        append_number(out, cell);
}

static void print_json_row(struct printer *printer, const struct cell *cells)
{
    struct buffer *out = &printer->pending;
    buffer_append_text(out, printer->row_count ? ",\n{" : "[\n{");
    for (size_t column = 0; column < printer->table.column_count; column++) {
        if (column)
            buffer_append_text(out, ", ");
        escape_json(out, printer->table.columns[column].name);
        buffer_append_text(out, ": ");
        printer_append_json(out, cells[column]);
    }
    buffer_append_byte(out, '}');
}

// Without cells, the header.
static void print_csv_row(struct printer *printer, const struct cell *cells)
{
    struct buffer *out = &printer->pending;
    for (size_t column = 0; column < printer->table.column_count; column++) {
        struct cell cell = cells ? cells[column] : cell_text(printer->table.columns[column].name);
        if (column)
            buffer_append_byte(out, ',');
        if (cell.kind == CELL_TEXT)
            escape_csv(out, cell.text);
        else if (cell.kind != CELL_NULL)
            append_number(out, cell);
    }
    buffer_append_byte(out, '\n');
}

// Text shows each value with its unit, so the title drops the one in the column's name.
static size_t append_title(struct buffer *out, const struct column *column)
{
    static const char *const suffixes[] = {
        [COLUMN_DURATION] = "_ns",     [COLUMN_TIME] = "_ns",
        [COLUMN_BYTES] = "_bytes",     [COLUMN_BANDWIDTH] = "_bytes_per_second",
        [COLUMN_PERCENT] = "_percent", [COLUMN_ADDRESS] = NULL,
    };
    const char *suffix = suffixes[column->type];
    size_t length = strlen(column->name);
    size_t stem = suffix && length > strlen(suffix) ? length - strlen(suffix) : 0;
    if (!stem || strcmp(column->name + stem, suffix) != 0)
        return escape_terminal(out, column->name);
    AUTO_FREE char *title = memory_format("%.*s%s", (int)stem, column->name,
                                          column->type == COLUMN_PERCENT ? " %" : "");
    return escape_terminal(out, title);
}

// Without cells, the title. Returns the width.
static size_t append_text_cell(struct buffer *out, const struct printer *printer,
                               const struct cell *cells, size_t column)
{
    const struct column *declared = &printer->table.columns[column];
    if (!cells)
        return append_title(out, declared);
    if (cells[column].kind == CELL_NULL)
        return escape_terminal(out, printer->settings.leaves_null_blank ? "" : "-");
    if (cells[column].kind == CELL_TEXT)
        return escape_terminal(out, cells[column].text);
    return escape_terminal(out, units_of_cell(declared->type, cells[column]).text);
}

static void print_text_row(struct printer *printer, const struct cell *cells)
{
    struct buffer *out = &printer->pending;
    size_t line_start = out->size;
    for (size_t column = 0; column < printer->table.column_count; column++) {
        const struct column *declared = &printer->table.columns[column];
        if (!printer->widths[column])
            continue;
        size_t start = out->size;
        size_t width = append_text_cell(out, printer, cells, column);
        size_t size = out->size - start;
        size_t padding = printer->widths[column] - LESSER(width, printer->widths[column]);
        memset(buffer_extend(out, padding + 2), ' ', padding + 2);
        if (declared->type != COLUMN_TEXT) {
            memmove(out->data + start + padding, out->data + start, size);
            memset(out->data + start, ' ', padding);
        }
    }
    while (out->size > line_start && out->data[out->size - 1] == ' ')
        buffer_truncate(out, out->size - 1);
    if (!cells)
        buffer_append_text(out, printer_style(printer->stream, STYLE_RESET));
    buffer_append_byte(out, '\n');
}

// By the first rows, unless more may follow.
static bool is_shown(const struct printer *printer, size_t column)
{
    const struct column *declared = &printer->table.columns[column];
    const struct kept_table *rows = &printer->first_rows;
    if (declared->is_detail && !printer->settings.is_wide)
        return false;
    bool has_value = !declared->is_optional || rows->row_count == SIZING_ROWS;
    for (size_t row = 0; row < rows->row_count && !has_value; row++)
        has_value = kept_table_row(rows, row)[column].kind != CELL_NULL;
    return has_value;
}

static void print_first_rows(struct printer *printer)
{
    const struct kept_table *rows = &printer->first_rows;
    AUTO(buffer_free) struct buffer scratch = {0};
    printer->widths = memory_allocate(printer->table.column_count, sizeof *printer->widths);
    for (size_t row = 0; row <= rows->row_count; row++) {
        const struct cell *cells = row ? kept_table_row(rows, row - 1) : NULL;
        for (size_t column = 0; column < printer->table.column_count; column++) {
            buffer_truncate(&scratch, 0);
            size_t width = append_text_cell(&scratch, printer, cells, column);
            width = LESSER(width, (size_t)PADDING_LIMIT);
            printer->widths[column] = GREATER(printer->widths[column], width);
        }
    }
    for (size_t column = 0; column < printer->table.column_count; column++)
        printer->widths[column] =
            is_shown(printer, column) ? GREATER(printer->widths[column], (size_t)1) : 0;
    buffer_append_text(&printer->pending, printer_style(printer->stream, STYLE_BOLD));
    print_text_row(printer, NULL);
    for (size_t row = 0; row < rows->row_count; row++)
        print_text_row(printer, kept_table_row(rows, row));
}

static void write_pending(struct printer *printer)
{
    progress_clear();
    fwrite(buffer_text(&printer->pending), 1, printer->pending.size, printer->stream);
    buffer_truncate(&printer->pending, 0);
}

static bool print_row(struct table *table, const struct cell *cells)
{
    struct printer *printer = (struct printer *)table;
    if (printer->settings.row_limit && printer->row_count == printer->settings.row_limit)
        return false;
    if (printer->settings.format == PRINT_JSON) {
        print_json_row(printer, cells);
    } else if (printer->settings.format == PRINT_CSV) {
        print_csv_row(printer, cells);
    } else if (printer->widths) {
        print_text_row(printer, cells);
    } else {
        table_add_row(&printer->first_rows.table, cells);
        if (printer->first_rows.row_count == SIZING_ROWS)
            print_first_rows(printer);
    }
    printer->row_count++;
    if (printer->pending.size < FLUSH_BYTES)
        return true;
    write_pending(printer);
    return !ferror(printer->stream);
}

struct printer printer_make(FILE *stream, struct print_settings settings,
                            const struct column *columns, size_t column_count)
{
    struct printer printer = {
        .table = {columns, column_count, print_row},
        .settings = settings,
        .stream = stream,
        .first_rows = kept_table_make(columns, column_count),
    };
    if (settings.format == PRINT_CSV)
        print_csv_row(&printer, NULL);
    return printer;
}

void printer_print_notes(const struct table *table, FILE *stream)
{
    FOR_EACH (note, &table->notes) {
        AUTO(buffer_free) struct buffer line = {0};
        escape_terminal(&line, *note);
        fprintf(stream, "%snote:%s %s\n", printer_style(stream, STYLE_YELLOW),
                printer_style(stream, STYLE_RESET), buffer_text(&line));
    }
}

bool printer_finish(struct printer *printer, struct error *error)
{
    if (printer->settings.format == PRINT_JSON)
        buffer_append_text(&printer->pending, printer->row_count ? "\n]\n" : "[]\n");
    else if (printer->settings.format == PRINT_TEXT && !printer->widths)
        print_first_rows(printer);
    write_pending(printer);
    fflush(printer->stream); // or notes on stderr would land amid the rows
    printer_print_notes(&printer->table,
                        printer->settings.format == PRINT_TEXT ? printer->stream : stderr);
    if (fflush(printer->stream) != 0 || ferror(printer->stream))
        return fail(error, "cannot write the output: %m");
    return true;
}

void printer_free(struct printer *printer)
{
    table_free_notes(&printer->table);
    kept_table_free(&printer->first_rows);
    buffer_free(&printer->pending);
    free(TAKE(printer->widths));
}
