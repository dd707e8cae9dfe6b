// The ranges that a program named through hetscope.h: summed by name, and one by one.
#include "base/intern.h"
#include "capture/marker_tables.h"
#include "capture/scan.h"
#include "model/run.h"
#include "views/view.h"

static const struct column marker_columns[] = {
    {"name", COLUMN_TEXT, "As the program gave it; --name matches this"},
    {"depth", COLUMN_INTEGER, "How many markers were open around it"},
    {"count", COLUMN_COUNT, "Times it began"},
    {"total_ns", COLUMN_DURATION,
     "Time inside it; one that never ended lasts to the capture's end"},
    {"mean_ns", COLUMN_DURATION, "The total over the count"},
    {"min_ns", COLUMN_DURATION, "The shortest"},
    {"max_ns", COLUMN_DURATION, "The longest"},
    {"unended", COLUMN_COUNT, "Times it never ended", true},
    {"start_ns", COLUMN_TIME, "When it first began", true},
};

struct marker_total {
    const char *name;
    int64_t depth;
    int64_t start_ns;
    int64_t min_ns;
    int64_t max_ns;
    int64_t total_ns;
    int64_t count;
    int64_t unended;
};

static int64_t end_of(struct scan *scan, size_t row)
{
    int64_t start_ns = GREATER(time_bounded(scan_integer(scan, MARKER_START, row)), 0);
    int64_t duration_ns = amount_bounded(scan_integer(scan, MARKER_DURATION, row));
    return duration_ns == NULL_INTEGER ? NULL_INTEGER : start_ns + duration_ns;
}

static bool is_wanted(struct scan *scan, size_t row, const struct filter *filter)
{
    return filter_has_span(filter, scan_integer(scan, MARKER_START, row), end_of(scan, row)) &&
           filter_has_thread(filter, scan_integer(scan, MARKER_PID, row),
                             scan_integer(scan, MARKER_TID, row)) &&
           filter_has_name(filter, scan_text(scan, MARKER_NAME, row));
}

static int compare_markers(const void *first_item, const void *second_item)
{
    const struct marker_total *first = first_item;
    const struct marker_total *second = second_item;
    return COMPARE(first->start_ns, second->start_ns) ?: COMPARE(first->depth, second->depth);
}

static bool fill_markers(struct model *model, const struct filter *filter, struct table *table,
                         UNUSED struct error *error)
{
    struct span range = run_range(model_run(model), filter);
    AUTO(intern_free) struct intern_set names = {0};
    AUTO(map_free) struct map places = {0};
    AUTO(array_free) ARRAY(struct marker_total) totals = {0};
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &markers_table);
    SCAN_EACH_ROW (row, &scan) {
        if (!is_wanted(&scan, row, filter))
            continue;
        uint64_t name = intern_text(&names, scan_text(&scan, MARKER_NAME, row));
        int64_t depth = scan_integer(&scan, MARKER_DEPTH, row);
        struct span span = {scan_integer(&scan, MARKER_START, row), end_of(&scan, row)};
        struct marker_total *total = MAP_ITEM(
            &places, &totals, name << 32 | (uint32_t)depth,
            (struct marker_total){interned_text(&names, name), depth, INT64_MAX, INT64_MAX});
        total->unended += span.end_ns == NULL_INTEGER;
        span.end_ns = span.end_ns == NULL_INTEGER ? range.end_ns : span.end_ns;
        int64_t duration_ns = span_overlap_ns(span, range);
        total->start_ns = LESSER(total->start_ns, span.start_ns);
        total->min_ns = LESSER(total->min_ns, duration_ns);
        total->max_ns = GREATER(total->max_ns, duration_ns);
        amount_add(&total->total_ns, duration_ns);
        total->count++;
    }
    array_sort(&totals, compare_markers);
    FOR_EACH (total, &totals) {
        if (total->unended)
            table_note(table, "some markers never ended, and are counted to the capture's end");
        if (!TABLE_ADD(table, cell_text(total->name), cell_integer(total->depth),
                       cell_integer(total->count), cell_integer(total->total_ns),
                       cell_integer(total->total_ns / total->count), cell_integer(total->min_ns),
                       cell_integer(total->max_ns), cell_integer(total->unended),
                       cell_integer(total->start_ns)))
            break;
    }
    if (!capture_row_count(model->capture, &markers_table))
        table_note(table, "the capture has no markers; a program sets them through hetscope.h");
    return true;
}

const struct view markers_view = {
    .name = "markers",
    .summary = "Time inside the program's own markers, by name",
    .columns = marker_columns,
    .column_count = LENGTH(marker_columns),
    .gap_subject = "markers",
    .fill = fill_markers,
};

static const struct column range_columns[] = {
    [MARKER_PID] = {"pid", COLUMN_INTEGER, "Process"},
    [MARKER_TID] = {"tid", COLUMN_INTEGER, "Thread"},
    [MARKER_START] = {"start_ns", COLUMN_TIME, "When it began"},
    [MARKER_DURATION] = {"end_ns", COLUMN_TIME, "When it ended, if it did"},
    [MARKER_DEPTH] = {"depth", COLUMN_INTEGER, "How many markers were open around it"},
    [MARKER_NAME] = {"name", COLUMN_TEXT, "As the program gave it; --name matches this"},
};

static uint64_t open_ranges(void *scan, struct model *model)
{
    *(struct scan *)scan = scan_open(model->capture, &markers_table);
    return capture_row_count(model->capture, &markers_table);
}

static void close_ranges(void *scan)
{
    scan_close(scan);
}

static struct cell range_cell(void *scan, uint64_t table_row, size_t column)
{
    size_t row = scan_seek_row(scan, table_row);
    if (column == MARKER_NAME)
        return cell_text(scan_text(scan, column, row));
    return cell_integer(column == MARKER_DURATION ? end_of(scan, row)
                                                  : scan_integer(scan, column, row));
}

static bool range_matches(void *scan, uint64_t table_row, const struct filter *filter)
{
    return is_wanted(scan, scan_seek_row(scan, table_row), filter);
}

const struct view marker_ranges_view = {
    .name = "marker-ranges",
    .table_name = "marker_ranges",
    .summary = "Every marker, with its start and end",
    .columns = range_columns,
    .column_count = LENGTH(range_columns),
    .gap_subject = "markers",
    .rows = &(const struct row_reader){sizeof(struct scan), open_ranges, close_ranges, range_cell,
                                       range_matches},
};
