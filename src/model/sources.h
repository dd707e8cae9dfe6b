// The source text that a capture stores, by line. No file is read: only what the capture holds.
#pragma once

#include "model/stacks.h"

struct source_text {
    const char *content; // NULL where the capture lacks the file
    ARRAY(uint32_t) line_starts;
    bool is_newer; // than the binary
};

struct sources {
    ARRAY(struct source_text) by_file; // as `stacks->files`
    struct arena contents;
};

const struct sources *model_sources(struct model *model) NEVER_NULL;

// Appends a line, counted from 1, with tabs as spaces and without its end. False where there is
// none.
bool sources_append_line(const struct sources *sources, uint32_t file, uint32_t line,
                         struct buffer *out);
bool source_text_append_line(const struct source_text *text, int64_t line, struct buffer *out);

// Borrows the content. The caller frees `line_starts`.
struct source_text source_text_index(const char *content);
