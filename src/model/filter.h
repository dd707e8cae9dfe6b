// The part of a capture that a view looks at.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A list of process or thread ids. An empty one lets all through.
struct id_list {
    int64_t *items;
    size_t count;
    size_t capacity;
};

struct filter {
    int64_t from_ns;
    int64_t to_ns;
    struct id_list pids;
    struct id_list tids;
    const char *name;  // NULL for all. Each view says which name it matches.
    const char *event; // of CPU samples; NULL for the first that has any
};

#define FILTER_ALL ((struct filter){.to_ns = INT64_MAX})

// Whether the span touches the range. A NULL `end_ns` lasts to the end of the capture.
static inline bool filter_has_span(const struct filter *filter, int64_t start_ns, int64_t end_ns)
{
    return start_ns <= filter->to_ns && (end_ns >= filter->from_ns || end_ns == INT64_MIN);
}

static inline bool filter_is_narrowed(const struct filter *filter)
{
    return filter->from_ns > 0 || filter->to_ns < INT64_MAX || filter->pids.count ||
           filter->tids.count || filter->name;
}

bool filter_has_process(const struct filter *filter, int64_t pid);
bool filter_has_thread(const struct filter *filter, int64_t pid, int64_t tid);

// Ignores case. A pattern with *, ? or [ must match the whole name; any other, a part of it.
bool filter_has_name(const struct filter *filter, const char *name);
