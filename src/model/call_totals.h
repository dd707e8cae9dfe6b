// Calls summed by function, in memory that does not grow with their number.
#pragma once

#include "model/calls.h"

struct call_total {
    const struct api_function *function;
    int64_t count;
    int64_t error_count;
    int64_t unfinished_count;
    // Of those that returned; NULL where none did.
    int64_t total_ns;
    int64_t shortest_ns;
    int64_t longest_ns;
    int64_t longest_call_id;
};

typedef ARRAY(struct call_total) call_totals;

// The functions that were called, the costliest first. Free it with array_free.
call_totals call_totals_find(struct model *model, const struct filter *filter);
