// A view as a virtual table of SQLite.
#pragma once

#include "query/row_index.h"
#include "table/kept.h"
#include "views/view.h"

#include <sqlite3.h>

struct view_table {
    sqlite3_vtab base;
    const struct view *view;
    struct model *model;
    const struct filter *filter;
    int64_t deadline_ns;

    bool was_read;
    struct kept_table kept;    // all the rows of a view that has no row reader
    struct row_index *indexes; // one for each column
};

// The caller sets the first group of members. The table must outlast the database.
bool view_table_create(struct view_table *table, sqlite3 *database, const char *schema);
void view_table_free(struct view_table *table);

// Adds the view's notes if the statement has read it.
void view_table_add_notes(const struct view_table *table, struct table *target);
