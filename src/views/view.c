#include "views/view.h"

#include "base/sort.h"
#include "model/run.h"
#include "table/units.h"

#define SYMBOL_NOTE_LIMIT 2

// Sorting takes 32 bytes a row.
#define SORTED_ROW_LIMIT 1000000

typedef ARRAY(struct keyed) row_order;

// Gives false where they are too many.
static bool sort_rows(const struct view *view, void *cursor, uint64_t row_count,
                      const struct filter *filter, row_order *order)
{
    for (uint64_t row = 0; row < row_count; row++) {
        if (!view->rows->matches(cursor, row, filter))
            continue;
        if (order->count == SORTED_ROW_LIMIT)
            return false;
        struct cell time = view->rows->cell(cursor, row, view->time_column);
        array_push(order, (struct keyed){time.integer, (int64_t)row});
    }
    sort_keyed(order->items, order->count);
    return true;
}

static void read_rows(const struct view *view, struct model *model, const struct filter *filter,
                      struct table *table)
{
    const struct row_reader *reader = view->rows;
    AUTO_FREE void *cursor = memory_allocate(1, reader->cursor_bytes);
    AUTO_FREE struct cell *cells = memory_allocate(view->column_count, sizeof *cells);
    uint64_t row_count = reader->open(cursor, model);
    AUTO(array_free) row_order order = {0};
    bool is_sorted = view->time_column && sort_rows(view, cursor, row_count, filter, &order);
    if (view->time_column && !is_sorted)
        table_note(table,
                   "more than %s rows come in runs by thread; for time order, choose fewer with "
                   "--from and --to",
                   units_count(SORTED_ROW_LIMIT).text);
    for (uint64_t place = 0; place < (is_sorted ? order.count : row_count); place++) {
        uint64_t row = is_sorted ? (uint64_t)order.items[place].value : place;
        if (!is_sorted && !reader->matches(cursor, row, filter))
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
    if (view->gap_subject && run->pauses.count && run_keeps_last(run))
        table_note(table, "--keep-last kept %s of the run's %s",
                   units_duration(run_recorded_ns(run, &FILTER_ALL)).text,
                   units_duration(run->duration_ns).text);
    else if (view->gap_subject && run->pauses.count)
        table_note(table, "recording was paused for %s of the run's %s",
                   units_duration(run->duration_ns - run_recorded_ns(run, &FILTER_ALL)).text,
                   units_duration(run->duration_ns).text);
    if (view->add_notes)
        view->add_notes(model, table);
}

// Each table reaches back beyond the window of --keep-last, by a time of its own. Totals must start
// at the window to agree with each other.
bool view_fill(const struct view *view, struct model *model, const struct filter *filter,
               struct table *table, struct error *error)
{
    const struct run *run = model_run(model);
    struct filter kept = *filter;
    if (view->gap_subject && strcmp(view->gap_subject, "power") != 0 && !view->is_always_kept &&
        run_keeps_last(run) && run->pauses.count && !run->pauses.items->start_ns)
        kept.from_ns = GREATER(kept.from_ns, LESSER(run->pauses.items->end_ns, kept.to_ns));
    return view->fill(model, &kept, table, error);
}

bool view_run(const struct view *view, struct model *model, const struct filter *filter,
              struct table *table, struct error *error)
{
    if (view->rows)
        read_rows(view, model, filter, table);
    else if (!view_fill(view, model, filter, table, error))
        return false;
    view_add_notes(view, model, table);
    return capture_check(model->capture, error);
}
