#include "cli/show.h"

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

bool show_view(const struct view *view, char *const *paths, const struct filter *filter,
               struct print_settings settings, FILE *stream, struct error *error)
{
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
