// How a stored table is declared. A capture carries these declarations, and a reader matches tables
// and columns by name: what it does not know it skips, and what the file lacks reads as NULL.
// So add tables and columns freely, but never change what a released name means.
#pragma once

#include "table/table.h"

#include <stddef.h>
#include <stdint.h>

// These numbers are in the file.
enum stored_type {
    STORED_INTEGER = 1,  // NULL_INTEGER is NULL
    STORED_SEQUENCE = 2, // an integer that is usually near the one before: times, identifiers
    STORED_REAL = 3,     // NaN is NULL
    STORED_BYTES = 4,    // text or binary; never NULL
};

// Times and durations give each chunk its time bounds, by which a scan skips it.
enum stored_role {
    ROLE_NONE,
    ROLE_TIME,
    ROLE_DURATION, // from the time on; NULL lasts to the end of the capture
    ROLE_STACK,    // a stack's identifier
};

struct stored_column {
    const char *name;
    enum stored_type type;
    enum stored_role role;
};

#define STORED_COLUMN_LIMIT 32

struct stored_table {
    const char *name;
    const struct stored_column *columns;
    size_t column_count;
};

#define DEFINE_STORED_TABLE(variable, table_name, ...)                                             \
    static const struct stored_column variable##_columns[] = {__VA_ARGS__};                        \
    const struct stored_table variable = {table_name, variable##_columns,                          \
                                          LENGTH(variable##_columns)}

struct bytes {
    const void *data;
    size_t size;
};
