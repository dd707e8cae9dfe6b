#include "cli/show.h"

#include "base/progress.h"
#include "cli/layouts.h"
#include "table/escape.h"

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

static void (*const layouts[])(const struct kept_table *rows, FILE *stream) = {
    [LAYOUT_DOCUMENTS] = layout_documents,
    [LAYOUT_PARAGRAPHS] = layout_paragraphs,
    [LAYOUT_OVERVIEW] = layout_overview,
};

static bool show_in_layout(const struct view *view, char *const *paths, const struct filter *filter,
                           size_t row_limit, FILE *stream, struct error *error)
{
    for (char *const *path = paths; *path; path++) {
        AUTO(kept_table_free)
        struct kept_table rows = kept_table_make(view->columns, view->column_count);
        if (!run_on_file(view, *path, filter, &rows.table, error))
            return false;
        progress_clear();
        if (row_limit)
            rows.row_count = LESSER(rows.row_count, row_limit);
        if (paths[1]) {
            AUTO(buffer_free) struct buffer name = {0};
            escape_terminal(&name, *path);
            fprintf(stream, "%s%s:\n", path == paths ? "" : "\n", buffer_text(&name));
        }
        layouts[view->layout](&rows, stream);
    }
    return (fflush(stream) == 0 && !ferror(stream)) || fail(error, "cannot write the output: %m");
}

bool show_view(const struct view *view, char *const *paths, const struct filter *filter,
               struct print_settings settings, FILE *stream, struct error *error)
{
    progress_enable();
    if (settings.format == PRINT_TEXT && view->layout != LAYOUT_TABLE)
        return show_in_layout(view, paths, filter, settings.row_limit, stream, error);
    bool has_many = paths[1];
    AUTO_FREE struct column *columns = memory_allocate(view->column_count + 1, sizeof *columns);
    columns[0] = (struct column){"capture", COLUMN_TEXT, "The file that the row is from"};
    memcpy(columns + has_many, view->columns, view->column_count * sizeof *columns);
    AUTO(printer_free)
    struct printer printer = printer_make(stream, settings, columns, view->column_count + has_many);
    for (; *paths; paths++)
        if (!(has_many ? run_labelled : run_on_file)(view, *paths, filter, &printer.table, error))
            return false;
    if (!printer.row_count && settings.format == PRINT_TEXT && filter_is_narrowed(filter))
        table_note(&printer.table,
                   "nothing passes the filter; loosen --name, --pid, --tid, --from or --to");
    return printer_finish(&printer, error);
}
