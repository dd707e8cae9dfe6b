// OpenGL's calls by function, with what Khronos's registry says of each.
#pragma once

#include "api/opengl_calls.h"
#include "model/calls.h"

struct opengl_total {
    const char *name;
    const struct opengl_function *row; // never NULL; blank where the registry lacks it
    int64_t count, total_ns;
    int64_t first_call_id;
    int64_t redundant_count; // NULL for a function whose state is not followed
    int64_t redundant_ns;
    int64_t redundant_call_id; // the first
};

typedef ARRAY(struct opengl_total) opengl_totals;

// The functions that were called, the most often first. Free it with array_free.
opengl_totals opengl_totals_find(struct model *model, const struct filter *filter);
