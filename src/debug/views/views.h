// What the debugger's views have in common.
#pragma once

#include "debug/control.h"
#include "debug/view.h"
#include "model/objects.h"

#define DEFINE_DEBUG_VIEW(view_name, text, view_columns, function, ...)                            \
    const struct debug_view view_name##_debug_view = {                                             \
        #view_name, text, view_columns, LENGTH(view_columns), function, __VA_ARGS__}

static inline struct cell cell_positive(int64_t value)
{
    return value > 0 ? cell_integer(value) : cell_null();
}

// The newest image of the process that is stopped, or else the newest of all. May be NULL.
const struct process *views_present_process(const struct debugger *debugger, struct model *model);

// Adds a kernel's arguments as they are now, as in `in=Buffer#1, width=32`.
bool views_append_arguments(struct debugger *debugger, uint64_t kernel_number, struct buffer *out,
                            struct error *error);
