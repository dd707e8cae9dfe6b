#include "inspection/recount.h"

#include "capture/replay_tables.h"
#include "capture/run_tables.h"
#include "capture/scan.h"
#include "inspection/ceilings.h"

static bool is_check(struct scan *scan, size_t row)
{
    return scan_integer(scan, STORED_REPLAY_IS_CHECK, row) > 0;
}

static bool is_lasting_gap(struct scan *scan, size_t row)
{
    const char *reason = scan_text(scan, GAP_REASON, row);
    return strcmp(scan_text(scan, GAP_SUBJECT, row), "counters") != 0 ||
           !(strstr(reason, "replay") || strstr(reason, "modelled"));
}

static bool is_any(UNUSED struct scan *scan, UNUSED size_t row)
{
    return true;
}

// The tables that counting adds to, and which of their rows stay. NULL keeps none.
static const struct growing_table {
    const struct stored_table *table;
    bool (*stays)(struct scan *scan, size_t row);
} growing_tables[] = {
    {&replays_table, is_check}, {&replay_files_table, is_any}, {&kernel_faults_table, is_any},
    {&line_counts_table, NULL}, {&ceilings_table, is_any},     {&gaps_table, is_lasting_gap},
};

static bool is_growing(const struct file_table *table)
{
    for (size_t index = 0; index < LENGTH(growing_tables); index++)
        if (strcmp(table->declared.name, growing_tables[index].table->name) == 0)
            return true;
    return false;
}

static void copy_rows(struct capture *capture, const struct growing_table *growing,
                      struct capture_writer *writer)
{
    const struct stored_table *table = growing->table;
    AUTO(scan_close) struct scan scan = scan_open(capture, table);
    SCAN_EACH_ROW (row, &scan) {
        if (!growing->stays || !growing->stays(&scan, row))
            continue;
        union stored_value values[STORED_COLUMN_LIMIT] = {0};
        for (size_t column = 0; column < table->column_count; column++)
            if (table->columns[column].type == STORED_BYTES)
                values[column].bytes = scan_bytes(&scan, column, row);
            else if (table->columns[column].type == STORED_REAL)
                values[column].real = scan_real(&scan, column, row);
            else
                values[column].integer = scan_integer(&scan, column, row);
        capture_append(writer, table, values);
    }
}

static int64_t highest_id(struct capture *capture, const struct stored_table *table, size_t column)
{
    int64_t highest = 0;
    AUTO(scan_close) struct scan scan = scan_open(capture, table);
    SCAN_EACH_ROW (row, &scan)
        highest = GREATER(highest, amount_bounded(scan_integer(&scan, column, row)));
    return highest;
}

bool recount_into_copy(struct counting *counting, const struct waiting_dispatches *dispatches,
                       struct capture_writer *writer, struct error *error)
{
    struct capture *capture = dispatches->model->capture;
    FOR_EACH (table, &capture->tables)
        if (!is_growing(table) && !capture_writer_copy_table(writer, capture, table))
            return fail(error, "cannot read %s: %m", capture->path);
    for (size_t index = 0; index < LENGTH(growing_tables); index++)
        copy_rows(capture, &growing_tables[index], writer);
    if (!capture->is_whole)
        capture_add_gap(writer, GAP_OF_CAPTURE, "it is a copy of a capture that was cut short",
                        "record again", NULL_INTEGER);
    // This machine's ceilings are those of the capture's device only if it was recorded here.
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    if (strcmp(host, run_fact(model_run(dispatches->model), "host") ?: "") == 0)
        ceilings_copy_to_capture(writer);
    counting->inspector.writer = writer;
    counting->inspector.may_store_contents = true;
    counting->inspector.latest_id = highest_id(capture, &replays_table, STORED_REPLAY_ID);
    counting->inspector.earlier_file_id = highest_id(capture, &replay_files_table, REPLAY_FILE_ID);
    counting_run(counting, dispatches);
    return capture_check(capture, error) && capture_writer_finish(writer, error);
}
