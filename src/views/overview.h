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

// Cells that are left out are NULL. A row without any number is shown as a sentence.
struct overview_row {
    const char *item;
    struct cell time_ns;
    struct cell share_percent;
    struct cell count;
    const char *detail; // may be NULL
    struct cell call_id;
};

void overview_add(struct overview *overview, struct overview_row row);

// A row whose share is its time over the run's. A sum over threads may be longer than the run,
// and then has none. Any of the numbers may be NULL_INTEGER.
void overview_add_timed(struct overview *overview, const char *item, int64_t time_ns, int64_t count,
                        const char *detail, int64_t call_id);

extern const struct view overview_view;
