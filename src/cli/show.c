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

static bool show_in_layout(const struct view *view, struct model *model,
                           const struct filter *filter, struct print_settings settings,
                           FILE *stream, struct error *error)
{
    AUTO(kept_table_free)
    struct kept_table rows = kept_table_make(view->columns, view->column_count);
    if (!view_run(view, model, filter, &rows.table, error))
        return false;
    progress_clear();
    if (settings.row_limit)
        rows.row_count = LESSER(rows.row_count, settings.row_limit);
    if (view->layout == LAYOUT_LISTING)
        layout_listing(&rows, settings, stream);
    else
        layouts[view->layout](&rows, stream);
    return (fflush(stream) == 0 && !ferror(stream)) || fail(error, "cannot write the output: %m");
}

static bool finish_table(struct printer *printer, const struct filter *filter,
                         struct print_settings settings, struct error *error)
{
    if (!printer->row_count && settings.format == PRINT_TEXT && filter_is_narrowed(filter))
        table_note(&printer->table,
                   "nothing passes the filter; loosen --name, --pid, --tid, --from or --to");
    return printer_finish(printer, error);
}

static bool has_layout(const struct view *view, struct print_settings settings)
{
    return settings.format == PRINT_TEXT && view->layout != LAYOUT_TABLE;
}

bool show_model(const struct view *view, struct model *model, const struct filter *filter,
                struct print_settings settings, FILE *stream, struct error *error)
{
    progress_enable();
    if (has_layout(view, settings))
        return show_in_layout(view, model, filter, settings, stream, error);
    AUTO(printer_free)
    struct printer printer = printer_make(stream, settings, view->columns, view->column_count);
    return view_run(view, model, filter, &printer.table, error) &&
           finish_table(&printer, filter, settings, error);
}

static bool show_labelled(const struct view *view, char *const *paths, const struct filter *filter,
                          struct print_settings settings, FILE *stream, struct error *error)
{
    AUTO_FREE struct column *columns = memory_allocate(view->column_count + 1, sizeof *columns);
    columns[0] = (struct column){"capture", COLUMN_TEXT, "The file that the row is from"};
    memcpy(columns + 1, view->columns, view->column_count * sizeof *columns);
    AUTO(printer_free)
    struct printer printer = printer_make(stream, settings, columns, view->column_count + 1);
    for (; *paths; paths++)
        if (!run_labelled(view, *paths, filter, &printer.table, error))
            return false;
    return finish_table(&printer, filter, settings, error);
}

bool show_view(const struct view *view, char *const *paths, const struct filter *filter,
               struct print_settings settings, FILE *stream, struct error *error)
{
    progress_enable();
    if (paths[1] && !has_layout(view, settings))
        return show_labelled(view, paths, filter, settings, stream, error);
    for (char *const *path = paths; *path; path++) {
        AUTO(model_close_at_exit) struct model *model = NULL;
        if (!model_open(*path, &model, error))
            return false;
        if (paths[1]) {
            AUTO(buffer_free) struct buffer name = {0};
            escape_terminal(&name, *path);
            fprintf(stream, "%s%s:\n", path == paths ? "" : "\n", buffer_text(&name));
        }
        if (!show_model(view, model, filter, settings, stream, error))
            return false;
    }
    return true;
}
