#include "views/view.h"

#include "model/run.h"
#include "table/units.h"

#define SYMBOL_NOTE_LIMIT 2

static void read_rows(const struct view *view, struct model *model, const struct filter *filter,
                      struct table *table)
{
    const struct row_reader *reader = view->rows;
    AUTO_FREE void *cursor = memory_allocate(1, reader->cursor_bytes);
    AUTO_FREE struct cell *cells = memory_allocate(view->column_count, sizeof *cells);
    uint64_t row_count = reader->open(cursor, model);
    for (uint64_t row = 0; row < row_count; row++) {
        if (!reader->matches(cursor, row, filter))
            continue;
        for (size_t column = 0; column < view->column_count; column++)
            cells[column] = reader->cell(cursor, row, column);
        if (!table_add_row(table, cells))
            break;
    }
    if (reader->close)
        reader->close(cursor);
}

static bool is_affected(const struct view *view, const struct gap *gap)
{
    return strcmp(gap->subject, GAP_OF_CAPTURE) == 0 ||
           (view->gap_subject &&
            (strcmp(view->gap_subject, "*") == 0 || strstr(view->gap_subject, gap->subject)));
}

void view_add_notes(const struct view *view, struct model *model, struct table *table)
{
    const struct run *run = model_run(model);
    size_t nameless_count = 0; // there may be one for each library of a whole system
    FOR_EACH (gap, &run->gaps)
        if (is_affected(view, gap) &&
            (strcmp(gap->subject, "symbols") != 0 || ++nameless_count <= SYMBOL_NOTE_LIMIT))
            gap_note(gap, table);
    if (nameless_count > SYMBOL_NOTE_LIMIT)
        table_note(table, "the gaps view lists more files without symbols (%zu)",
                   nameless_count - SYMBOL_NOTE_LIMIT);
    if (view->gap_subject && run->pauses.count)
        table_note(table, "recording was paused for %s of the run's %s",
                   units_duration(run->duration_ns - run_recorded_ns(run, &FILTER_ALL)).text,
                   units_duration(run->duration_ns).text);
    if (view->add_notes)
        view->add_notes(model, table);
}

bool view_run(const struct view *view, struct model *model, const struct filter *filter,
              struct table *table, struct error *error)
{
    if (view->rows)
        read_rows(view, model, filter, table);
    else if (!view->fill(model, filter, table, error))
        return false;
    view_add_notes(view, model, table);
    return capture_check(model->capture, error);
}
