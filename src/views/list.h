// Every view. Each is a report, a table in SQL and a table for the page.
#pragma once

#include "views/view.h"

extern const struct view *const view_list[];
extern const size_t view_count;

// The heading that this item of the list stands under.
const char *view_group(size_t index);

// By its name or its name in SQL, where `-` and `_` are alike; or NULL.
const struct view *view_find(const char *name);

static inline const char *view_table_name(const struct view *view)
{
    return view->table_name ? view->table_name : view->name;
}
