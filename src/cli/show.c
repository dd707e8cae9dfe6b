#include "cli/show.h"

#include "base/progress.h"
#include "cli/show_overview.h"
#include "table/escape.h"
#include "table/units.h"

// Passes rows on with the capture's name before them.
struct labeller {
    struct table table;
    struct table *target;
    struct cell *cells;
};

static bool label_row(struct table *table, const struct cell *cells)
{
    struct labeller *labeller = (struct labeller *)table;
    memcpy(labeller->cells + 1, cells, table->column_count * sizeof *cells);
    return table_add_row(labeller->target, labeller->cells);
}

static bool run_on_file(const struct view *view, const char *path, const struct filter *filter,
                        struct table *table, struct error *error)
{
    AUTO(model_close_at_exit) struct model *model = NULL;
    return model_open(path, &model, error) && view_run(view, model, filter, table, error);
}

static bool run_labelled(const struct view *view, const char *path, const struct filter *filter,
                         struct table *table, struct error *error)
{
    AUTO_FREE struct cell *cells = memory_allocate(table->column_count, sizeof *cells);
    cells[0] = cell_text(path);
    struct labeller labeller = {{view->columns, view->column_count, label_row}, table, cells};
    bool succeeded = run_on_file(view, path, filter, &labeller.table, error);
    FOR_EACH (note, &labeller.table.notes)
        table_note(table, "%s: %s", path, *note);
    table_free_notes(&labeller.table);
    return succeeded;
}

// Only the last column goes to stdout where there is one row, so that it can be saved as a file.
static void show_documents(const struct kept_table *rows, FILE *stream)
{
    size_t last = rows->table.column_count - 1;
    for (size_t index = 0; index < rows->row_count; index++) {
        const struct cell *row = kept_table_row(rows, index);
        AUTO(buffer_free) struct buffer text = {0};
        for (size_t column = 0; column < last; column++) {
            const struct column *declared = &rows->table.columns[column];
            if (declared->is_detail || row[column].kind == CELL_NULL)
                continue;
            buffer_append_text(&text, text.size ? ", " : "");
            if (row[column].kind == CELL_TEXT)
                escape_terminal(&text, row[column].text);
            else
                buffer_format(&text, "%s %s", declared->name,
                              units_of_cell(declared->type, row[column]).text);
        }
        FILE *heading = rows->row_count > 1 ? stream : stderr;
        fprintf(heading, "%s==> %s <==%s\n", printer_style(heading, STYLE_BOLD), buffer_text(&text),
                printer_style(heading, STYLE_RESET));
        buffer_truncate(&text, 0);
        escape_terminal_lines(&text, row[last].text ?: "");
        fprintf(stream, "%s%s", buffer_text(&text),
                text.size && text.data[text.size - 1] != '\n' ? "\n" : "");
    }
    if (!rows->row_count)
        fputs("The capture holds none that match.\n", stderr);
    printer_print_notes(&rows->table, stderr);
}

static bool show_in_layout(const struct view *view, char *const *paths, const struct filter *filter,
                           FILE *stream, struct error *error)
{
    for (char *const *path = paths; *path; path++) {
        AUTO(kept_table_free)
        struct kept_table rows = kept_table_make(view->columns, view->column_count);
        if (!run_on_file(view, *path, filter, &rows.table, error))
            return false;
        progress_clear();
        if (paths[1]) {
            AUTO(buffer_free) struct buffer name = {0};
            escape_terminal(&name, *path);
            fprintf(stream, "%s%s:\n", path == paths ? "" : "\n", buffer_text(&name));
        }
        (view->layout == LAYOUT_OVERVIEW ? show_overview : show_documents)(&rows, stream);
    }
    return (fflush(stream) == 0 && !ferror(stream)) || fail(error, "cannot write the output: %m");
}

bool show_view(const struct view *view, char *const *paths, const struct filter *filter,
               struct print_settings settings, FILE *stream, struct error *error)
{
    progress_enable();
    if (settings.format == PRINT_TEXT && view->layout != LAYOUT_TABLE)
        return show_in_layout(view, paths, filter, stream, error);
    bool has_many = paths[1];
    AUTO_FREE struct column *columns = memory_allocate(view->column_count + 1, sizeof *columns);
    columns[0] = (struct column){"capture", COLUMN_TEXT, "The file that the row is from"};
    memcpy(columns + has_many, view->columns, view->column_count * sizeof *columns);
    AUTO(printer_free)
    struct printer printer = printer_make(stream, settings, columns, view->column_count + has_many);
    for (; *paths; paths++)
        if (!(has_many ? run_labelled : run_on_file)(view, *paths, filter, &printer.table, error))
            return false;
    return printer_finish(&printer, error);
}
