// A view is a function from a capture and a filter to a table. It knows nothing of text, CSV, JSON,
// SQL or the page, which all show that table.
#pragma once

#include "model/filter.h"
#include "model/model.h"
#include "table/table.h"

struct view {
    const char *name;
    const char *summary;
    const struct column *columns;
    size_t column_count;
    const char *gap_subject; // gaps with this subject become notes under the table
    bool (*fill)(struct model *model, const struct filter *filter, struct table *table,
                 struct error *error);
};

// Fills a table that has the view's columns, and notes what the capture is missing.
bool view_run(const struct view *view, struct model *model, const struct filter *filter,
              struct table *table, struct error *error);
