// What every analysis produces: rows under declared columns. A producer pushes rows and knows
// nothing of where they go; the consumer may print them as they come, keep them, or stop early.
#pragma once

#include "base/array.h"
#include "base/macros.h"

#include <stdbool.h>
#include <stdint.h>

// The type says how people should see a value. Machines get the plain number.
enum column_type {
    COLUMN_TEXT,
    COLUMN_INTEGER,   // an identifier or a code: no separators
    COLUMN_COUNT,     // 12,345
    COLUMN_DURATION,  // nanoseconds
    COLUMN_TIME,      // nanoseconds from the start of the capture
    COLUMN_BYTES,     // 1.50 MiB
    COLUMN_BANDWIDTH, // bytes a second
    COLUMN_PERCENT,   // 0 to 100
    COLUMN_REAL,
    COLUMN_ADDRESS, // hexadecimal
};

struct column {
    const char *name;
    enum column_type type;
    const char *help;
    bool is_detail;   // left out of text unless --wide, so that the rest fits a terminal
    bool is_optional; // left out for people where no row has a value
};

enum cell_kind {
    CELL_NULL, // unavailable; never shown as 0
    CELL_INTEGER,
    CELL_REAL,
    CELL_TEXT,
};

struct cell {
    enum cell_kind kind;
    union {
        int64_t integer;
        double real;
        const char *text; // any bytes; need only last until table_add_row returns
    };
};

// The integer that stands for NULL, in cells and in a capture.
#define NULL_INTEGER INT64_MIN

static inline struct cell cell_null(void)
{
    return (struct cell){.kind = CELL_NULL};
}

static inline struct cell cell_integer(int64_t value)
{
    return (struct cell){value == NULL_INTEGER ? CELL_NULL : CELL_INTEGER, .integer = value};
}

// NaN and the infinities become NULL, so a ratio needs no guard against a zero divisor.
static inline struct cell cell_real(double value)
{
    return (struct cell){__builtin_isfinite(value) ? CELL_REAL : CELL_NULL, .real = value};
}

static inline struct cell cell_text(const char *value)
{
    return (struct cell){value ? CELL_TEXT : CELL_NULL, .text = value};
}

// A consumer embeds this as its first member.
struct table {
    const struct column *columns;
    size_t column_count;
    bool (*take_row)(struct table *table, const struct cell *cells);
    ARRAY(char *) notes;
};

// Takes one cell per column. False means that the consumer wants no more rows; it is no error.
static inline bool table_add_row(struct table *table, const struct cell *cells)
{
    return table->take_row(table, cells);
}

#define TABLE_ADD(table, ...) table_add_row(table, (const struct cell[]){__VA_ARGS__})

// Something the reader must know to trust the rows: what is missing, why, and the remedy.
// A note is kept once, however often it is made.
void table_note(struct table *table, const char *format, ...) PRINTF_LIKE(2);
void table_free_notes(struct table *table);
