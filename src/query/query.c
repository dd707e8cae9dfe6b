#include "query/query.h"

#include "base/clock.h"
#include "base/intern.h"
#include "query/view_table.h"
#include "table/units.h"
#include "views/list.h"

#define STEPS_BETWEEN_CLOCK_READS 1000
#define VALUE_LIMIT_BYTES (128 << 20)

#define TABLE_COUNT (2 * view_count)

static const struct filter everything = FILTER_ALL;

struct query {
    struct model *model;
    const struct filter *filter;
    sqlite3 *database;
    sqlite3_stmt *statement;
    struct view_table *tables; // each view under the filter, then each one whole
    int64_t time_limit_ns;
    int64_t deadline_ns;
    int step_status;
    ARRAY(struct column) columns;
    struct arena names;
};

static int authorize(UNUSED void *context, int action, const char *first, const char *second,
                     UNUSED const char *database, UNUSED const char *trigger)
{
    if (action == SQLITE_FUNCTION)
        return !strcmp(second, "load_extension") || !strcmp(second, "fts3_tokenizer") ? SQLITE_DENY
                                                                                      : SQLITE_OK;
    if (action == SQLITE_PRAGMA)
        return strcasecmp(first, "table_info") == 0 ? SQLITE_OK : SQLITE_DENY;
    return action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE
               ? SQLITE_OK
               : SQLITE_DENY;
}

static int is_past_deadline(void *context)
{
    return clock_now_ns() > ((const struct query *)context)->deadline_ns;
}

static bool fail_as_sqlite_says(const struct query *query, struct error *error)
{
    int code = sqlite3_errcode(query->database);
    if (code == SQLITE_INTERRUPT)
        return fail_with_remedy(error, "narrow it, or run it with `hetscope query`",
                                "the query took longer than the limit of %s",
                                units_duration(query->time_limit_ns).text);
    if (code == SQLITE_AUTH || code == SQLITE_READONLY ||
        strstr(sqlite3_errmsg(query->database), "may not be modified"))
        return fail_with_remedy(error,
                                "for a database to change, use `hetscope export --to sqlite`",
                                "queries are read-only: only SELECT is allowed");
    return fail_with_remedy(error, "`hetscope query --help` lists the tables and their columns",
                            "SQL: %s", sqlite3_errmsg(query->database));
}

static bool open_database(struct query *query, struct error *error)
{
    if (sqlite3_open_v2(":memory:", &query->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK ||
        sqlite3_exec(query->database, "ATTACH ':memory:' AS whole", NULL, NULL, NULL) != SQLITE_OK)
        return fail_as_sqlite_says(query, error);
    query->tables = memory_allocate(TABLE_COUNT, sizeof *query->tables);
    for (size_t index = 0; index < TABLE_COUNT; index++) {
        bool is_whole = index >= view_count;
        query->tables[index] = (struct view_table){
            .view = view_list[is_whole ? index - view_count : index],
            .model = query->model,
            .filter = is_whole ? &everything : query->filter,
            .deadline_ns = query->time_limit_ns ? query->deadline_ns : INT64_MAX,
        };
        if (!view_table_create(&query->tables[index], query->database, is_whole ? "whole" : "main"))
            return fail_as_sqlite_says(query, error);
    }
    sqlite3_limit(query->database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(query->database, SQLITE_LIMIT_LENGTH, VALUE_LIMIT_BYTES);
    sqlite3_set_authorizer(query->database, authorize, NULL);
    if (query->time_limit_ns)
        sqlite3_progress_handler(query->database, STEPS_BETWEEN_CLOCK_READS, is_past_deadline,
                                 query);
    return true;
}

static bool prepare(struct query *query, const char *sql, struct error *error)
{
    const char *rest;
    if (sqlite3_prepare_v2(query->database, sql, -1, &query->statement, &rest) != SQLITE_OK)
        return fail_as_sqlite_says(query, error);
    if (!query->statement)
        return fail_with_remedy(error, "try `SELECT * FROM kernels`", "the query is empty");
    sqlite3_stmt *second = NULL;
    bool has_more = sqlite3_prepare_v2(query->database, rest, -1, &second, NULL) || second;
    sqlite3_finalize(second);
    if (has_more)
        return fail_with_remedy(error, "run them one by one", "a query is one SQL statement");
    return true;
}

static bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

// The view's column that a result comes straight from, or NULL.
static const struct column *origin_of(sqlite3_stmt *statement, int column)
{
    const struct view *view = view_find(sqlite3_column_table_name(statement, column) ?: "");
    const char *name = sqlite3_column_origin_name(statement, column) ?: "";
    for (size_t index = 0; view && index < view->column_count; index++)
        if (strcmp(view->columns[index].name, name) == 0)
            return &view->columns[index];
    return NULL;
}

// An expression has no declared type, so its name and its first value decide.
static enum column_type type_of_result(sqlite3_stmt *statement, int column)
{
    static const struct {
        const char *suffix;
        enum column_type type;
    } units[] = {{"_ns", COLUMN_DURATION},
                 {"_bytes", COLUMN_BYTES},
                 {"_bytes_per_second", COLUMN_BANDWIDTH},
                 {"_percent", COLUMN_PERCENT}};
    if (sqlite3_column_type(statement, column) == SQLITE_TEXT)
        return COLUMN_TEXT;
    for (size_t index = 0; index < LENGTH(units); index++)
        if (ends_with(sqlite3_column_name(statement, column), units[index].suffix))
            return units[index].type;
    return COLUMN_INTEGER;
}

// A join's columns may share a name, but the keys of a JSON object must not.
static const char *unique_name(struct query *query, struct intern_set *used, const char *name)
{
    AUTO(buffer_free) struct buffer candidate = {0};
    buffer_append_text(&candidate, name);
    for (int copy = 2; intern_text(used, buffer_text(&candidate)) < query->columns.count; copy++) {
        buffer_truncate(&candidate, 0);
        buffer_format(&candidate, "%s:%d", name, copy);
    }
    return arena_copy_text(&query->names, buffer_text(&candidate));
}

bool query_open(struct model *model, const struct filter *filter, const char *sql,
                int64_t time_limit_ns, struct query **out, struct error *error)
{
    AUTO(query_close_at_exit) struct query *query = NEW(struct query);
    query->model = model;
    query->filter = filter ?: &everything;
    query->time_limit_ns = time_limit_ns;
    query->deadline_ns = clock_now_ns() + time_limit_ns;
    if (!open_database(query, error) || !prepare(query, sql, error))
        return false;
    query->step_status = sqlite3_step(query->statement);
    if (query->step_status != SQLITE_ROW && query->step_status != SQLITE_DONE)
        return fail_as_sqlite_says(query, error);
    AUTO(intern_free) struct intern_set used = {0};
    for (int column = 0; column < sqlite3_column_count(query->statement); column++) {
        const char *name = unique_name(query, &used, sqlite3_column_name(query->statement, column));
        const struct column *origin = origin_of(query->statement, column);
        array_push(&query->columns,
                   origin ? (struct column){name, origin->type, origin->help}
                          : (struct column){name, type_of_result(query->statement, column), ""});
    }
    *out = TAKE(query);
    return true;
}

void query_close(struct query *query)
{
    sqlite3_finalize(query->statement);
    sqlite3_close(query->database);
    for (size_t index = 0; query->tables && index < TABLE_COUNT; index++)
        view_table_free(&query->tables[index]);
    free(query->tables);
    array_free(&query->columns);
    arena_free(&query->names);
    free(query);
}

const struct column *query_columns(const struct query *query, size_t *count)
{
    *count = query->columns.count;
    return query->columns.items;
}

static struct cell result_cell(sqlite3_stmt *statement, int column)
{
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL:
        return cell_null();
    case SQLITE_INTEGER:
        return (struct cell){CELL_INTEGER, .integer = sqlite3_column_int64(statement, column)};
    case SQLITE_FLOAT:
        return cell_real(sqlite3_column_double(statement, column));
    default:
        return cell_text((const char *)sqlite3_column_text(statement, column));
    }
}

bool query_run(struct query *query, struct table *table, struct error *error)
{
    AUTO_FREE struct cell *cells = memory_allocate(query->columns.count, sizeof *cells);
    for (; query->step_status == SQLITE_ROW; query->step_status = sqlite3_step(query->statement)) {
        for (size_t column = 0; column < query->columns.count; column++)
            cells[column] = result_cell(query->statement, (int)column);
        if (!table_add_row(table, cells))
            break;
    }
    if (query->step_status != SQLITE_ROW && query->step_status != SQLITE_DONE)
        return fail_as_sqlite_says(query, error);
    for (size_t index = 0; index < TABLE_COUNT; index++)
        view_table_add_notes(&query->tables[index], table);
    return capture_check(query->model->capture, error);
}
