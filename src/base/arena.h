// Many small allocations that never move and are freed together. All zeros is an empty arena.
#pragma once

#include "base/memory.h"

struct arena {
    struct arena_block *newest;
    size_t used_bytes;
};

// Zeroed, and aligned for any type.
void *arena_allocate(struct arena *arena, size_t size_bytes) NEVER_NULL;
// The copy ends in a NUL, so it serves as a string.
char *arena_copy(struct arena *arena, const void *data, size_t size_bytes) NEVER_NULL;
char *arena_copy_text(struct arena *arena, const char *text) NEVER_NULL;
void arena_free(struct arena *arena);
