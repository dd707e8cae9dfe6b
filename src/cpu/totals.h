// Counts events over a whole program and its children.
#pragma once

#include "cpu/events.h"
#include "table/table.h"

#include <sys/resource.h>
#include <sys/types.h>

struct event_total {
    struct event event;
    bool wants_user_space; // and no more, by its name
    int fd;                // -1 where an optional event could not be opened
    struct error reason;   // why not
};

struct event_totals {
    struct event_total *items;
    size_t count;
    size_t capacity;
};

// Counting starts at the process's next exec. Free the totals after a failure too.
bool event_totals_open(struct event_totals *totals, const struct event_list *events, pid_t pid,
                       struct error *error);
void event_totals_free(struct event_totals *totals);

#define EVENT_TOTAL_COLUMN_COUNT 6
extern const struct column event_total_columns[EVENT_TOTAL_COLUMN_COUNT];

// Adds a row for each event, for each ratio that two of them make, and for the kernel's accounts.
void event_totals_report(const struct event_totals *totals, int64_t elapsed_ns,
                         const struct rusage *usage, struct table *table);
