// Nearly every answer is a table. This turns one into JSON or CSV: searched, sorted, and cut to a
// page.
#pragma once

#include "table/printer.h"
#include "table/sorted.h"

#include <microhttpd.h>

struct reply_settings {
    const char *find;     // keeps the rows that hold this in some cell; may be NULL
    const char *mentions; // the same in whole words; both must hold
    const char *find_in;  // where set, that cell must be in this column, and equal
    const char *sort;     // a column's name, after `-` for descending; may be NULL
    int64_t offset;
    int64_t limit;
    bool is_csv;
    int64_t time_limit_ns;
};

struct reply {
    struct table table; // where the answer's rows and notes go
    struct reply_settings settings;
    struct arena declarations;
    int64_t deadline_ns;
    int64_t offered_count;
    int64_t found_count;
    bool is_counted; // false where the rows after the page were too many to count
    bool is_late;
    struct sorted_table sorted;
    struct buffer json;
    struct printer csv;
    FILE *file; // in place of a table
};

// Set `settings` first. The columns are copied.
struct table *reply_begin(struct reply *reply, const struct column *columns, size_t column_count);
#define REPLY_BEGIN(reply, columns) reply_begin(reply, columns, LENGTH(columns))

// For an answer that is no table, such as a picture. The stream belongs to the reply.
bool reply_begin_file(struct reply *reply, FILE **stream, struct error *error);

bool reply_finish(struct reply *reply, struct MHD_Response **out, struct error *error);
const char *reply_content_type(const struct reply *reply);
void reply_free(struct reply *reply);

// A response that owns what the buffer held.
struct MHD_Response *reply_take_buffer(struct buffer *buffer);
