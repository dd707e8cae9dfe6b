// A SQLite database with the tables that `hetscope query` has, so the same SQL runs on both.
#include "exchange/export.h"
#include "views/list.h"

#include <sqlite3.h>
#include <sys/stat.h>

// The text that a redacted export keeps. All other text is left out, so that a new column is
// private until it is listed here.
// clang-format off
static const char *const public_columns[] = {
    "api", "call", "callee", "callee_module", "caller", "caller_module", "component", "context",
    "device", "direction", "event", "evidence", "extension", "flags", "folded", "function",
    "global_size", "interface", "kernel", "kind", "limited_by", "local_size", "meaning", "module",
    "name", "note", "object", "ordering", "origin", "overlap", "parent", "part", "part_of",
    "program", "queue", "reason", "remedy", "rule", "sensor", "severity", "shape", "source_memory",
    "state", "status", "status_name", "step", "subject", "table_name", "target_memory", "thread",
    "tree", "unit", "verdict", "method", "output", "precision", "replay_source", "roof", "target",
    "traffic", "work_item", "other_work_item", "assumed_local_size",
};
// clang-format on

static const char *const provenances[] = {"measured", "modelled", "estimated", "unavailable"};

static bool is_among(const char *text, const char *const *list, size_t count)
{
    while (count && strcmp(text, list[count - 1]) != 0)
        count--;
    return count;
}

struct inserter {
    struct table table;
    struct export_job *job;
    sqlite3_stmt *statement;
    bool *is_public; // by column
    int status;
};

static int bind_text(struct inserter *inserter, size_t column, const char *text)
{
    int place = (int)column + 1;
    if (!inserter->job->redacts)
        return sqlite3_bind_text(inserter->statement, place, text, -1, SQLITE_STATIC);
    if (!inserter->is_public[column] && !is_among(text, provenances, LENGTH(provenances)))
        return sqlite3_bind_null(inserter->statement, place);
    return sqlite3_bind_text(inserter->statement, place, export_name(inserter->job, text), -1,
                             SQLITE_TRANSIENT);
}

static bool insert_row(struct table *table, const struct cell *cells)
{
    struct inserter *inserter = (struct inserter *)table;
    sqlite3_stmt *statement = inserter->statement;
    for (size_t column = 0; column < table->column_count && !inserter->status; column++) {
        struct cell cell = cells[column];
        int place = (int)column + 1;
        inserter->status =
            cell.kind == CELL_INTEGER ? sqlite3_bind_int64(statement, place, cell.integer)
            : cell.kind == CELL_REAL  ? sqlite3_bind_double(statement, place, cell.real)
            : cell.kind == CELL_TEXT  ? bind_text(inserter, column, cell.text)
                                      : sqlite3_bind_null(statement, place);
    }
    if (!inserter->status) {
        sqlite3_step(statement);
        inserter->status = sqlite3_reset(statement);
    }
    return !inserter->status;
}

static const char *type_of(enum column_type type)
{
    return type == COLUMN_TEXT                             ? "TEXT"
           : type == COLUMN_REAL || type == COLUMN_PERCENT ? "REAL"
                                                           : "INTEGER";
}

// Close it either way; `status` tells whether it works.
static struct inserter open_inserter(struct export_job *job, sqlite3 *database, const char *name,
                                     const struct column *columns, size_t count)
{
    struct inserter inserter = {{columns, count, insert_row}, job};
    inserter.is_public = memory_allocate(count, sizeof(bool));
    AUTO(buffer_free) struct buffer create = {0};
    AUTO(buffer_free) struct buffer insert = {0};
    buffer_format(&create, "CREATE TABLE \"%s\" (\n", name);
    buffer_format(&insert, "INSERT INTO \"%s\" VALUES (", name);
    for (size_t index = 0; index < count; index++) {
        const struct column *column = &columns[index];
        buffer_format(&create, "    \"%s\" %s%s -- %s\n", column->name, type_of(column->type),
                      index + 1 < count ? "," : "", column->help ? column->help : "");
        buffer_append_text(&insert, index + 1 < count ? "?, " : "?)");
        inserter.is_public[index] = is_among(column->name, public_columns, LENGTH(public_columns));
    }
    buffer_append_byte(&create, ')');
    inserter.status =
        sqlite3_exec(database, create.data, NULL, NULL, NULL)
            ?: sqlite3_prepare_v2(database, insert.data, -1, &inserter.statement, NULL);
    return inserter;
}

static void close_inserter(struct inserter *inserter)
{
    sqlite3_finalize(inserter->statement);
    table_free_notes(&inserter->table);
    free(inserter->is_public);
}

static int write_view(struct export_job *job, sqlite3 *database, const struct view *view,
                      struct inserter *notes)
{
    const char *name = view_table_name(view);
    AUTO(close_inserter)
    struct inserter rows = open_inserter(job, database, name, view->columns, view->column_count);
    // A view that cannot be made, for want of a name say, stays empty. Damage is found later.
    struct error error;
    struct view unsorted = *view;
    unsorted.time_column = 0;
    if (!rows.status && !view_run(&unsorted, job->model, job->filter, &rows.table, &error))
        table_note(&rows.table, "%s", error.message);
    FOR_EACH (note, &rows.table.notes)
        TABLE_ADD(&notes->table, cell_text(name), cell_text(*note));
    return rows.status ?: notes->status;
}

static int write_views(struct export_job *job, sqlite3 *database)
{
    static const struct column note_columns[] = {
        {"table_name", COLUMN_TEXT, "The table that it is about"},
        {"note", COLUMN_TEXT, "What that table lacks, and why"},
    };
    // The file is new, and is removed if anything fails, so it needs no journal.
    int status = sqlite3_exec(database,
                              "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;"
                              "PRAGMA synchronous = OFF; BEGIN",
                              NULL, NULL, NULL);
    AUTO(close_inserter)
    struct inserter notes =
        open_inserter(job, database, "notes", note_columns, LENGTH(note_columns));
    for (size_t index = 0; index < view_count && !status; index++)
        status = notes.status ?: write_view(job, database, view_list[index], &notes);
    return status ?: sqlite3_exec(database, "COMMIT", NULL, NULL, NULL);
}

bool export_sqlite(struct export_job *job, struct error *error)
{
    const struct output *output = job->output;
    struct stat file;
    if (output->is_kept || fstat(output->fd, &file) != 0 || !S_ISREG(file.st_mode))
        return fail_usage(error, "a database cannot be streamed: name a file with -o");
    export_note_gaps(job, "*");
    // In full, since SQLite gives some relative names a meaning of its own.
    AUTO_FREE char *path = realpath(output->temporary_path ?: output->path, NULL);
    if (!path)
        return fail(error, "cannot write %s: %m", output->path);
    sqlite3 *database;
    int status =
        sqlite3_open_v2(path, &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none")
            ?: write_views(job, database);
    sqlite3_close(database);
    return !status || fail_with_remedy(error, "free some space, or choose another place with -o",
                                       "cannot write %s: %s", output->path, sqlite3_errstr(status));
}
