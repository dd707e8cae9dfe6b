// A table that prints its rows as they come, in constant memory.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "table/kept.h"

#include <stdio.h>

enum print_format {
    PRINT_TEXT,
    PRINT_CSV,
    PRINT_JSON, // one array of row objects
};

struct print_settings {
    enum print_format format;
    bool is_wide;           // text: detail columns too
    size_t row_limit;       // 0 for all
    bool leaves_null_blank; // text: no dash, where NULL means that there is nothing to say
};

struct printer {
    struct table table;
    struct print_settings settings;
    FILE *stream;
    size_t row_count;
    struct buffer pending;
    struct kept_table first_rows; // text: held back until they have set the column widths
    size_t *widths;               // 0 for a column that is left out
};

struct printer printer_make(FILE *stream, struct print_settings settings,
                            const struct column *columns, size_t column_count);

// Ends the table and prints its notes: below it in text, and on stderr beside CSV and JSON.
bool printer_finish(struct printer *printer, struct error *error);
void printer_free(struct printer *printer);

void printer_print_notes(const struct table *table, FILE *stream);

// One cell as a JSON value.
void printer_append_json(struct buffer *out, struct cell cell);

// The escape sequence where the stream is a terminal that takes colour, else "".
const char *printer_style(FILE *stream, const char *style);

#define STYLE_BOLD "\033[1m"
#define STYLE_DIM "\033[2m"
#define STYLE_RED "\033[31m"
#define STYLE_YELLOW "\033[33m"
#define STYLE_RESET "\033[0m"
