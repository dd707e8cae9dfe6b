// A view is a function from a capture and a filter to a table. It knows nothing of text, CSV, JSON,
// SQL or the page, which all show that table. A line in views/list.c offers it to them all.
#pragma once

#include "model/filter.h"
#include "model/model.h"
#include "table/table.h"

// Rows by number, a cell at a time, for a table that grows with the run. SQL then reads it in
// bounded memory, pays only for the cells that it asks for, and can look rows up by any column.
struct row_reader {
    size_t cursor_bytes;
    uint64_t (*open)(void *cursor, struct model *model); // fills zeroed memory; gives the row count
    void (*close)(void *cursor);                         // may be NULL
    // Rows mostly come in order. Text need only last until that column is asked for again.
    struct cell (*cell)(void *cursor, uint64_t row, size_t column);
    bool (*matches)(void *cursor, uint64_t row, const struct filter *filter);
};

// How a terminal shows the rows best. Machines get the plain table.
enum view_layout {
    LAYOUT_TABLE,
    LAYOUT_DOCUMENTS,  // the last column is many lines of text, and the others are its heading
    LAYOUT_PARAGRAPHS, // the last two are sentences, and the others are their heading
    LAYOUT_OVERVIEW,   // the columns of views/overview.h
    LAYOUT_LISTING,    // a table for each kernel, variant and file, which are the first columns
};

struct view {
    const char *name;
    const char *summary;
    const struct column *columns;
    size_t column_count;
    const char *gap_subject; // gaps with these subjects become notes under the table; "*" for all

    // One of these two.
    bool (*fill)(struct model *model, const struct filter *filter, struct table *table,
                 struct error *error);
    const struct row_reader *rows;

    // The rest are optional.
    void (*add_notes)(struct model *model, struct table *table);
    const char *table_name; // in SQL, where it differs from `name`
    enum view_layout layout;
    bool is_always_kept;    // --keep-last drops none of it
    bool compares_captures; // it takes any captures as one
    size_t time_column;     // by which view_run sorts `rows`; never the first
};

// Fills a table that has the view's columns, and notes what the capture is missing.
bool view_run(const struct view *view, struct model *model, const struct filter *filter,
              struct table *table, struct error *error);

// The rows alone, of a view that has `fill`.
bool view_fill(const struct view *view, struct model *model, const struct filter *filter,
               struct table *table, struct error *error);

// The notes alone, less those that the table has already.
void view_add_notes(const struct view *view, struct model *model, struct table *table);
