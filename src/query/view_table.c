#include "query/view_table.h"

#include "base/clock.h"
#include "views/list.h"

#define WHOLE_TABLE (-1)
#define ROWS_BETWEEN_CLOCK_READS 65536

struct view_cursor {
    sqlite3_vtab_cursor base;
    struct view_table *table;
    void *reader;     // NULL where the rows are kept
    bool is_filtered; // here, since a reader gives every row
    uint64_t row_count;
    uint64_t row;
    uint64_t skipped_count;
    const struct row_index *index; // where rows are being looked up in one
    int key_column;                // where they are being searched for; else WHOLE_TABLE
    struct cell key;
    struct buffer key_text;
};

static const char *declared_type(enum column_type type)
{
    bool is_real = type == COLUMN_REAL || type == COLUMN_PERCENT || type == COLUMN_BANDWIDTH;
    return type == COLUMN_TEXT ? "TEXT" : is_real ? "REAL" : "INTEGER";
}

static int connect_table(sqlite3 *database, void *context, UNUSED int argc,
                         UNUSED const char *const *argv, sqlite3_vtab **out, UNUSED char **message)
{
    struct view_table *table = context;
    AUTO(buffer_free) struct buffer schema = {0};
    for (size_t index = 0; index < table->view->column_count; index++) {
        const struct column *column = &table->view->columns[index];
        buffer_format(&schema, "%s\"%s\" %s", index ? ", " : "CREATE TABLE x(", column->name,
                      declared_type(column->type));
    }
    buffer_append_byte(&schema, ')');
    *out = &table->base;
    return sqlite3_declare_vtab(database, schema.data);
}

static int disconnect_table(UNUSED sqlite3_vtab *base)
{
    return SQLITE_OK;
}

// Offers a look-up on the most telling column that is compared for equality. SQLite still checks
// each row that comes back.
static int plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    const struct view *view = ((struct view_table *)base)->view;
    double row_count = view->rows ? 1e6 : 1e3;
    double fewest_rows = row_count;
    int chosen = -1;
    for (int index = 0; index < info->nConstraint; index++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[index];
        if (!constraint->usable || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ ||
            constraint->iColumn < 0 ||
            strcasecmp(sqlite3_vtab_collation(info, index), "BINARY") != 0)
            continue;
        const char *name = view->columns[constraint->iColumn].name;
        sqlite3_value *constant;
        bool is_constant = sqlite3_vtab_rhs_value(info, index, &constant) == SQLITE_OK;
        double rows = !strcmp(name, "id")   ? 1
                      : is_constant         ? row_count / 2
                      : strstr(name, "_id") ? 4
                                            : 100;
        if (rows < fewest_rows) {
            fewest_rows = rows;
            chosen = index;
        }
    }
    info->idxNum = chosen < 0 ? WHOLE_TABLE : info->aConstraint[chosen].iColumn;
    if (chosen >= 0)
        info->aConstraintUsage[chosen].argvIndex = 1;
    info->estimatedRows = (sqlite3_int64)fewest_rows;
    // Hopping about in a large table is dear: better to read it once, and hop about in a small one.
    info->estimatedCost = fewest_rows + (view->rows ? 1e4 : 0);
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
    struct view_table *table = (struct view_table *)base;
    const struct view *view = table->view;
    struct error error;
    if (!view->rows && !table->was_read &&
        !view_fill(view, table->model, table->filter, &table->kept.table, &error)) {
        base->zErrMsg = sqlite3_mprintf("%s", error.message);
        return SQLITE_ERROR;
    }
    table->was_read = true;
    struct view_cursor *cursor = NEW(struct view_cursor);
    cursor->table = table;
    cursor->row_count = table->kept.row_count;
    if (view->rows) {
        cursor->reader = memory_allocate(1, view->rows->cursor_bytes);
        cursor->row_count = view->rows->open(cursor->reader, table->model);
        cursor->is_filtered = filter_is_narrowed(table->filter) || table->filter->event;
    }
    *out = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    struct view_cursor *cursor = (struct view_cursor *)base;
    if (cursor->reader && cursor->table->view->rows->close)
        cursor->table->view->rows->close(cursor->reader);
    free(cursor->reader);
    buffer_free(&cursor->key_text);
    free(cursor);
    return SQLITE_OK;
}

static struct cell cell_at(const struct view_cursor *cursor, uint64_t row, size_t column)
{
    return cursor->reader ? cursor->table->view->rows->cell(cursor->reader, row, column)
                          : kept_table_row(&cursor->table->kept, row)[column];
}

// False where SQLite would convert the value or the column before it compares them.
static bool key_of(sqlite3_value *value, enum column_type type, struct cell *key)
{
    int kind = sqlite3_value_type(value);
    *key = kind == SQLITE_INTEGER
               ? (struct cell){CELL_INTEGER, .integer = sqlite3_value_int64(value)}
           : kind == SQLITE_FLOAT ? cell_real(sqlite3_value_double(value))
           : kind == SQLITE_TEXT  ? cell_text((const char *)sqlite3_value_text(value))
                                  : cell_null();
    return key->kind == CELL_NULL || (key->kind == CELL_TEXT) == (type == COLUMN_TEXT);
}

// SQLite compares what this lets through.
static bool may_be_equal(struct cell first, struct cell second)
{
    if (first.kind == CELL_NULL || second.kind == CELL_NULL)
        return false;
    return first.kind != second.kind || first.kind == CELL_REAL ||
           (first.kind == CELL_TEXT ? !strcmp(first.text, second.text)
                                    : first.integer == second.integer);
}

static bool is_wanted(const struct view_cursor *cursor)
{
    const struct view_table *table = cursor->table;
    if (cursor->key_column != WHOLE_TABLE &&
        !may_be_equal(cell_at(cursor, cursor->row, (size_t)cursor->key_column), cursor->key))
        return false;
    return !cursor->is_filtered ||
           table->view->rows->matches(cursor->reader, cursor->row, table->filter);
}

static void move_in_index(struct view_cursor *cursor, uint32_t row)
{
    cursor->row = row == ROW_INDEX_END ? cursor->row_count : row;
}

static void step(struct view_cursor *cursor)
{
    if (cursor->index)
        move_in_index(cursor, cursor->index->next[cursor->row]);
    else
        cursor->row++;
}

static int search_on(struct view_cursor *cursor)
{
    while (cursor->row < cursor->row_count && !is_wanted(cursor)) {
        step(cursor);
        // SQLite looks at the clock only between rows that it is given.
        if (++cursor->skipped_count % ROWS_BETWEEN_CLOCK_READS == 0 &&
            clock_now_ns() > cursor->table->deadline_ns)
            return SQLITE_INTERRUPT;
    }
    return SQLITE_OK;
}

static void start_search(struct view_cursor *cursor, int column, struct cell key)
{
    cursor->key_column = column;
    cursor->key = key;
    if (key.kind == CELL_TEXT) {
        buffer_truncate(&cursor->key_text, 0);
        buffer_append_text(&cursor->key_text, key.text);
        cursor->key.text = buffer_text(&cursor->key_text);
    }
}

// One look-up costs a search. A second is taken for a join, and builds the index.
static int start_rows(sqlite3_vtab_cursor *base, int column, UNUSED const char *plan_text,
                      UNUSED int argc, sqlite3_value **argv)
{
    struct view_cursor *cursor = (struct view_cursor *)base;
    cursor->row = 0;
    cursor->index = NULL;
    cursor->key_column = WHOLE_TABLE;
    struct cell key;
    if (column == WHOLE_TABLE || cursor->row_count >= ROW_INDEX_END ||
        !key_of(argv[0], cursor->table->view->columns[column].type, &key))
        return search_on(cursor);
    struct row_index *index = &cursor->table->indexes[column];
    if (!index->lookup_count++) {
        start_search(cursor, column, key);
        return search_on(cursor);
    }
    if (!index->first) {
        row_index_start(index, (uint32_t)cursor->row_count);
        for (uint32_t row = 0; row < cursor->row_count; row++)
            row_index_add(index, row, cell_at(cursor, row, (size_t)column));
        row_index_finish(index, (uint32_t)cursor->row_count);
    }
    cursor->index = index;
    move_in_index(cursor, row_index_find(index, key));
    return search_on(cursor);
}

static int next_row(sqlite3_vtab_cursor *base)
{
    struct view_cursor *cursor = (struct view_cursor *)base;
    step(cursor);
    return search_on(cursor);
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    const struct view_cursor *cursor = (struct view_cursor *)base;
    return cursor->row >= cursor->row_count;
}

static int give_cell(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    const struct view_cursor *cursor = (struct view_cursor *)base;
    struct cell cell = cell_at(cursor, cursor->row, (size_t)column);
    if (cell.kind == CELL_INTEGER)
        sqlite3_result_int64(result, cell.integer);
    else if (cell.kind == CELL_REAL)
        sqlite3_result_double(result, cell.real);
    else if (cell.kind == CELL_TEXT)
        sqlite3_result_text(result, cell.text, -1, SQLITE_TRANSIENT);
    return SQLITE_OK;
}

static int give_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
    *id = (sqlite3_int64)((struct view_cursor *)base)->row + 1;
    return SQLITE_OK;
}

static const sqlite3_module view_module = {
    .xCreate = connect_table,
    .xConnect = connect_table,
    .xBestIndex = plan,
    .xDisconnect = disconnect_table,
    .xDestroy = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_rows,
    .xNext = next_row,
    .xEof = is_at_end,
    .xColumn = give_cell,
    .xRowid = give_row_id,
};

bool view_table_create(struct view_table *table, sqlite3 *database, const char *schema)
{
    const struct view *view = table->view;
    table->kept = kept_table_make(view->columns, view->column_count);
    table->indexes = memory_allocate(view->column_count, sizeof *table->indexes);
    const char *name = view_table_name(view);
    AUTO_FREE char *module = memory_format("%s_%s", schema, name);
    AUTO_FREE char *sql =
        memory_format("CREATE VIRTUAL TABLE %s.\"%s\" USING %s", schema, name, module);
    return sqlite3_create_module(database, module, &view_module, table) == SQLITE_OK &&
           sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK;
}

void view_table_free(struct view_table *table)
{
    for (size_t column = 0; table->view && column < table->view->column_count; column++)
        row_index_free(&table->indexes[column]);
    free(table->indexes);
    kept_table_free(&table->kept);
}

void view_table_add_notes(const struct view_table *table, struct table *target)
{
    FOR_EACH (note, &table->kept.table.notes)
        table_note(target, "%s", *note);
    if (table->was_read)
        view_add_notes(table->view, table->model, target);
}
