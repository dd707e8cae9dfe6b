#include "server/reply.h"

#include "base/cleanup.h"
#include "base/clock.h"
#include "table/escape.h"
#include "table/units.h"

#include <ctype.h>
#include <fcntl.h>

// Rows past the page are counted up to here, so that a page costs the same in any capture.
#define COUNTING_LIMIT 20000
#define SORTING_LIMIT 1000000
#define JSON_LIMIT_BYTES ((size_t)64 << 20)
#define ROWS_BETWEEN_CLOCK_READS 1024
#define EXACT_IN_JAVASCRIPT (INT64_C(1) << 53)

static const char *const type_names[] = {
    [COLUMN_TEXT] = "text",           [COLUMN_INTEGER] = "integer", [COLUMN_COUNT] = "count",
    [COLUMN_DURATION] = "duration",   [COLUMN_TIME] = "time",       [COLUMN_BYTES] = "bytes",
    [COLUMN_BANDWIDTH] = "bandwidth", [COLUMN_PERCENT] = "percent", [COLUMN_REAL] = "real",
    [COLUMN_ADDRESS] = "address",
};

// The browser would round a large identifier or address, so those go as text.
static void append_cell(struct buffer *json, enum column_type type, struct cell cell)
{
    bool is_text = cell.kind == CELL_INTEGER &&
                   (type == COLUMN_ADDRESS ||
                    (type == COLUMN_INTEGER &&
                     (cell.integer > EXACT_IN_JAVASCRIPT || cell.integer < -EXACT_IN_JAVASCRIPT)));
    if (is_text)
        escape_json(json, units_of_cell(type, cell).text);
    else
        printer_append_json(json, cell);
}

static void write_row(struct reply *reply, int64_t position, const struct cell *cells)
{
    int64_t place = position - reply->settings.offset;
    if (place < 0 || place >= reply->settings.limit || reply->json.size > JSON_LIMIT_BYTES)
        return;
    if (reply->csv.stream) {
        table_add_row(&reply->csv.table, cells);
        return;
    }
    buffer_append_text(&reply->json, place ? ",[" : "[");
    for (size_t column = 0; column < reply->table.column_count; column++) {
        if (column)
            buffer_append_byte(&reply->json, ',');
        append_cell(&reply->json, reply->table.columns[column].type, cells[column]);
    }
    buffer_append_byte(&reply->json, ']');
}

// The count where there is none.
static size_t column_named(const struct table *table, const char *name)
{
    size_t column = 0;
    while (column < table->column_count && strcmp(table->columns[column].name, name) != 0)
        column++;
    return column;
}

// As whole words, Buffer#1 is neither Buffer#12 nor GLBuffer#1.
static bool holds_text(const char *text, const char *wanted, bool is_whole)
{
    for (const char *at = text; (at = strcasestr(at, wanted)); at++)
        if (!is_whole || (!isalnum((unsigned char)at[strlen(wanted)]) &&
                          (at == text || !isalnum((unsigned char)at[-1]))))
            return true;
    return false;
}

static bool is_label(const char *text)
{
    return isalpha((unsigned char)*text) && strchr(text, '#') &&
           isdigit((unsigned char)text[strlen(text) - 1]);
}

static bool is_found(const struct reply *reply, const struct cell *cells, const char *wanted)
{
    const struct table *table = &reply->table;
    if (reply->settings.find_in) {
        size_t column = column_named(table, reply->settings.find_in);
        return column < table->column_count && cells[column].kind == CELL_TEXT &&
               strcmp(cells[column].text, wanted) == 0;
    }
    bool is_whole = wanted == reply->settings.mentions || is_label(wanted);
    for (size_t column = 0; column < table->column_count; column++) {
        enum column_type type = table->columns[column].type;
        struct cell cell = cells[column];
        if (cell.kind == CELL_TEXT && holds_text(cell.text, wanted, is_whole))
            return true;
        bool is_code = type == COLUMN_INTEGER || type == COLUMN_ADDRESS;
        if (cell.kind == CELL_INTEGER && is_code && strchr("-0123456789", *wanted) &&
            strcasecmp(units_of_cell(type, cell).text, wanted) == 0)
            return true;
    }
    return false;
}

static bool take_row(struct table *table, const struct cell *cells)
{
    struct reply *reply = (struct reply *)table;
    const struct reply_settings *settings = &reply->settings;
    if (++reply->offered_count % ROWS_BETWEEN_CLOCK_READS == 0)
        reply->is_late = clock_now_ns() > reply->deadline_ns;
    if (reply->is_late)
        return false;
    if ((settings->mentions && !is_found(reply, cells, settings->mentions)) ||
        (settings->find && !is_found(reply, cells, settings->find)))
        return true;
    int64_t position = reply->found_count++;
    if (reply->sorted.table.take_row)
        return table_add_row(&reply->sorted.table, cells);
    write_row(reply, position, cells);
    reply->is_counted = position - settings->offset - COUNTING_LIMIT < settings->limit;
    return reply->is_counted;
}

static void begin_sorting(struct reply *reply)
{
    const struct reply_settings *settings = &reply->settings;
    const struct table *table = &reply->table;
    bool is_descending = *settings->sort == '-';
    size_t wanted_count = (size_t)LESSER(settings->offset + settings->limit, SORTING_LIMIT);
    size_t column = column_named(table, settings->sort + is_descending);
    if (column < table->column_count)
        reply->sorted = sorted_table_make(table->columns, table->column_count, column,
                                          is_descending, wanted_count);
}

static void append_columns(struct buffer *json, const struct table *table)
{
    for (size_t index = 0; index < table->column_count; index++) {
        const struct column *column = &table->columns[index];
        buffer_append_text(json, index ? ",{\"name\":" : "{\"name\":");
        escape_json(json, column->name);
        buffer_format(json, ",\"type\":\"%s\",\"is_detail\":%s,\"is_optional\":%s,\"help\":",
                      type_names[column->type], column->is_detail ? "true" : "false",
                      column->is_optional ? "true" : "false");
        escape_json(json, column->help ? column->help : "");
        buffer_append_byte(json, '}');
    }
}

struct table *reply_begin(struct reply *reply, const struct column *columns, size_t column_count)
{
    struct column *copies = arena_allocate(&reply->declarations, column_count * sizeof *copies);
    for (size_t index = 0; index < column_count; index++) {
        copies[index] = columns[index];
        copies[index].name = arena_copy_text(&reply->declarations, columns[index].name);
    }
    reply->table = (struct table){copies, column_count, take_row};
    reply->deadline_ns = clock_now_ns() + reply->settings.time_limit_ns;
    reply->is_counted = true;
    if (reply->settings.sort)
        begin_sorting(reply);
    // A file, since a whole table may be far larger than memory.
    FILE *stream = reply->settings.is_csv ? tmpfile() : NULL;
    if (stream)
        reply->csv = printer_make(stream, (struct print_settings){PRINT_CSV}, copies, column_count);
    buffer_append_text(&reply->json, "{\"columns\":[");
    append_columns(&reply->json, &reply->table);
    buffer_append_text(&reply->json, "],\"cells\":[");
    return &reply->table;
}

static bool write_sorted_rows(struct reply *reply, struct error *error)
{
    const struct reply_settings *settings = &reply->settings;
    if (LESSER(settings->offset + settings->limit, reply->found_count) > SORTING_LIMIT)
        return fail_with_remedy(error, "narrow the range, or use ORDER BY in `hetscope query`",
                                "the page sorts the first %s rows at most",
                                units_count(SORTING_LIMIT).text);
    sorted_table_finish(&reply->sorted);
    for (size_t row = 0; row < reply->sorted.kept.row_count; row++)
        write_row(reply, (int64_t)row, kept_table_row(&reply->sorted.kept, row));
    return true;
}

bool reply_begin_file(struct reply *reply, FILE **stream, struct error *error)
{
    *stream = reply->file = tmpfile();
    return *stream || fail(error, "cannot create a temporary file: %m");
}

static bool send_file(FILE *stream, struct MHD_Response **out, struct error *error)
{
    int fd = fflush(stream) == 0 ? fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0) : -1;
    if (fd < 0)
        return fail(error, "cannot send the answer: %m");
    *out = MHD_create_response_from_fd((size_t)ftello(stream), fd);
    return true;
}

static bool finish_csv(struct reply *reply, struct MHD_Response **out, struct error *error)
{
    if (!reply->csv.stream)
        return fail(error, "cannot create a temporary file for the table");
    return printer_finish(&reply->csv, error) && send_file(reply->csv.stream, out, error);
}

static bool finish_json(struct reply *reply, struct MHD_Response **out, struct error *error)
{
    struct buffer *json = &reply->json;
    if (json->size > JSON_LIMIT_BYTES)
        return fail_with_remedy(error, "ask for less, or save it as CSV",
                                "the answer is larger than %s", units_bytes(JSON_LIMIT_BYTES).text);
    buffer_append_text(json, "],\"total\":");
    printer_append_json(json, reply->is_counted ? cell_integer(reply->found_count) : cell_null());
    buffer_append_text(json, ",\"notes\":[");
    FOR_EACH (note, &reply->table.notes) {
        if (note != reply->table.notes.items)
            buffer_append_byte(json, ',');
        escape_json(json, *note);
    }
    buffer_append_text(json, "]}");
    *out = reply_take_buffer(json);
    return true;
}

bool reply_finish(struct reply *reply, struct MHD_Response **out, struct error *error)
{
    if (reply->file)
        return send_file(reply->file, out, error);
    if (reply->is_late)
        return fail_with_remedy(error, "narrow the range, or raise --time-limit",
                                "the table took longer than the limit of %s",
                                units_duration(reply->settings.time_limit_ns).text);
    if (reply->sorted.table.take_row && !write_sorted_rows(reply, error))
        return false;
    return (reply->settings.is_csv ? finish_csv : finish_json)(reply, out, error);
}

const char *reply_content_type(const struct reply *reply)
{
    if (reply->file)
        return "application/octet-stream";
    return reply->settings.is_csv ? "text/csv; charset=utf-8" : "application/json";
}

void reply_free(struct reply *reply)
{
    cleanup_stream(&reply->csv.stream);
    cleanup_stream(&reply->file);
    printer_free(&reply->csv);
    sorted_table_free(&reply->sorted);
    buffer_free(&reply->json);
    table_free_notes(&reply->table);
    arena_free(&reply->declarations);
}

struct MHD_Response *reply_take_buffer(struct buffer *buffer)
{
    struct buffer taken = *buffer;
    *buffer = (struct buffer){0};
    return MHD_create_response_from_buffer(taken.size, taken.data, MHD_RESPMEM_MUST_FREE);
}
