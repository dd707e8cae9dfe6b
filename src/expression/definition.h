// Finds definitions in a kernel's source without compiling it, so that any program's can be named.
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

struct definition {
    int64_t line; // of its name; 0 where the text has none
    bool is_kernel;
};

// The first, whatever #if it lies in. A name that a macro puts together is not found.
struct definition definition_find(const char *text, const char *name);

// Finds the next `sampler_t NAME = VALUE` outside all functions, and moves `text` past it. The
// value is appended without its comments.
bool definition_next_sampler(const char **text, struct buffer *name, struct buffer *value);
