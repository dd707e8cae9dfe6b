// The overview is made of sections, each a function that adds a few rows, and a line in overview.c.
// It is printed when `record` ends, so a section must be quick, and need no SQLite or Zydis.
#pragma once

#include "views/view.h"

enum {
    OVERVIEW_SECTION,
    OVERVIEW_ITEM,
    OVERVIEW_TIME,
    OVERVIEW_SHARE,
    OVERVIEW_COUNT,
    OVERVIEW_DETAIL,
    OVERVIEW_CALL_ID,
};

// The whole must fit one screen.
#define OVERVIEW_ROWS_PER_SECTION 3

struct overview {
    struct model *model;
    const struct filter *filter;
    int64_t wall_ns; // of the filter's range
    const char *section;
    struct table *table;
};

// Cells that are left out are NULL. A row without a time and a share is shown as a sentence.
struct overview_row {
    const char *item;
    struct cell time_ns;
    struct cell share_percent;
    struct cell count;
    const char *detail; // may be NULL
    struct cell call_id;
};

void overview_add(struct overview *overview, struct overview_row row);

extern const struct view overview_view;
