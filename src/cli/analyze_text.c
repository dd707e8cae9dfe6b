#include "cli/analyze_text.h"

#include "analysis/annotations.h"
#include "base/cleanup.h"
#include "table/escape.h"
#include "table/printer.h"
#include "table/units.h"

struct text_writer {
    struct table table;
    FILE *stream;
    size_t row_count;
    size_t row_limit;
    char *heading; // the last that was printed
    char *place;
};

static const char *text_in(struct cell cell)
{
    return cell.kind == CELL_TEXT ? cell.text : "";
}

static struct units number_in(struct cell cell)
{
    return cell.kind == CELL_NULL ? (struct units){""} : units_of_cell(COLUMN_INTEGER, cell);
}

// Takes the text.
static void print_styled(FILE *stream, const char *style, char *text)
{
    AUTO(buffer_free) struct buffer safe = {0};
    escape_terminal_lines(&safe, text);
    free(text);
    fprintf(stream, "%s%s%s", printer_style(stream, style), buffer_text(&safe),
            printer_style(stream, *style ? STYLE_RESET : ""));
}

static bool print_annotation(struct table *table, const struct cell *cells)
{
    struct text_writer *writer = (struct text_writer *)table;
    FILE *stream = writer->stream;
    if (!writer->row_count++ && stream == stdout)
        putchar('\n');
    for (int part = ANNOTATION_FILE; part <= ANNOTATION_COLUMN; part++)
        if (cells[part].kind != CELL_NULL)
            print_styled(stream, STYLE_BOLD,
                         memory_format("%s:", part == ANNOTATION_FILE
                                                  ? cells[part].text
                                                  : number_in(cells[part]).text));
    const char *severity = text_in(cells[ANNOTATION_SEVERITY]);
    const char *kernel = text_in(cells[ANNOTATION_KERNEL]);
    print_styled(stream, strcmp(severity, "error") == 0 ? STYLE_RED : STYLE_YELLOW,
                 memory_format("%s%s: ", cells[ANNOTATION_FILE].kind ? " " : "", severity));
    print_styled(stream, "", memory_copy_text(text_in(cells[ANNOTATION_MESSAGE])));
    print_styled(stream, STYLE_DIM,
                 memory_format(" (%s%s%s)", kernel, *kernel ? " on " : "",
                               text_in(cells[ANNOTATION_TARGETS])));
    if (*text_in(cells[ANNOTATION_SOURCE]))
        print_styled(stream, "", memory_format("\n    %s", cells[ANNOTATION_SOURCE].text));
    return fputc('\n', stream) != EOF;
}

size_t analyze_print_annotations(const struct analysis_view *view, struct analysis *analysis,
                                 const struct analysis_query *query, FILE *stream)
{
    struct text_writer writer = {{view->columns, view->column_count, print_annotation}, stream};
    view->fill(analysis, query, &writer.table);
    return writer.row_count;
}

static struct cell cell_named(const struct table *table, const struct cell *cells, const char *name)
{
    for (size_t column = 0; column < table->column_count; column++)
        if (strcmp(table->columns[column].name, name) == 0)
            return cells[column];
    return cell_null();
}

// Takes the text.
static bool has_changed(char **last, char *text)
{
    bool is_new = !*last || strcmp(*last, text) != 0;
    free(*last);
    *last = text;
    return is_new;
}

static bool print_instruction(struct table *table, const struct cell *cells)
{
#define CELL(name) cell_named(table, cells, name)
    struct text_writer *writer = (struct text_writer *)table;
    bool has_units = CELL("unit").kind != CELL_NULL;
    if (has_changed(&writer->heading,
                    memory_format("%s on %s", CELL("kernel").text, CELL("target").text))) {
        print_styled(stdout, STYLE_BOLD,
                     memory_format("%s%s\n%s", writer->row_count ? "\n" : "", writer->heading,
                                   has_units ? "unit     cycles live\n" : ""));
        free(TAKE(writer->place));
    }
    if (CELL("label").kind != CELL_NULL)
        print_styled(stdout, "", memory_format("%*s%s:\n", has_units * 21, "", CELL("label").text));
    if (CELL("line").kind != CELL_NULL &&
        has_changed(&writer->place,
                    memory_format("%s:%ld", basename(text_in(CELL("file"))), CELL("line").integer)))
        print_styled(stdout, STYLE_YELLOW,
                     memory_format("%*s// %s  %s\n", has_units * 21 + 2, "", writer->place,
                                   text_in(CELL("source"))));
    if (has_units)
        print_styled(stdout, STYLE_DIM,
                     memory_format("%-8s %6s %4s ", CELL("unit").text,
                                   number_in(CELL("cycles")).text,
                                   number_in(CELL("live_vgprs")).text));
    print_styled(stdout, "", memory_format("  %s\n", CELL("text").text));
    return ++writer->row_count != writer->row_limit && !ferror(stdout);
#undef CELL
}

void analyze_print_listing(const struct analysis_view *view, struct analysis *analysis,
                           const struct analysis_query *query, size_t row_limit)
{
    struct text_writer writer = {
        {view->columns, view->column_count, print_instruction}, stdout, .row_limit = row_limit};
    analysis_view_run(view, analysis, query, &writer.table);
    FOR_EACH (note, &writer.table.notes)
        print_styled(stdout, "", memory_format("note: %s\n", *note));
    table_free_notes(&writer.table);
    free(writer.heading);
    free(writer.place);
}
