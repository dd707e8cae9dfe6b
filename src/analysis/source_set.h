// The text of the files that took part in a compilation, each read once.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/intern.h"

struct source_text {
    bool is_present;
    struct buffer text;
    uint64_t hash;
    ARRAY(size_t) line_starts;
};

// All zeros is an empty set.
struct source_set {
    struct intern_set paths;
    ARRAY(struct source_text *) files;
};

// Reads a source as an editor may have saved it: UTF-16 becomes UTF-8, and a byte-order mark goes.
bool source_set_read_text(const char *path, struct buffer *text, struct error *error);

// What is at this path now, or was when first asked for. Only a regular file counts as present.
const struct source_text *source_set_load(struct source_set *sources, const char *path) NEVER_NULL;

// Gives a name to text that is not read from a file.
void source_set_add(struct source_set *sources, const char *name, const char *text, size_t size);

// A line, from 1, of a file that is already in the set, without the blanks around it; or NULL.
const char *source_set_line(struct source_set *sources, const char *path, int64_t line,
                            struct buffer *scratch);

void source_set_free(struct source_set *sources);
