// Named byte strings in a row: a job for the kernel worker, its answer, and a cache entry.
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

struct bundle_item {
    const char *name;
    const char *data; // followed by a NUL
    size_t size;
};

void bundle_add(struct buffer *bundle, const char *name, const void *data, size_t size);
void bundle_add_text(struct buffer *bundle, const char *name, const char *text);

// False at the end, and at damage, which also sets the cursor's `overran`.
bool bundle_next(struct cursor *bundle, struct bundle_item *item);

// The first of this name; empty where there is none.
struct bundle_item bundle_find(const struct buffer *bundle, const char *name);
