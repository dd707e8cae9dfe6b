#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_BYTES ((size_t)32 << 10)

struct arena_block {
    struct arena_block *older;
    size_t size_bytes;
    alignas(max_align_t) char data[];
};

static void *take(struct arena *arena, size_t size_bytes, size_t alignment)
{
    size_t offset = (arena->used_bytes + alignment - 1) & ~(alignment - 1);
    if (!arena->newest || offset + size_bytes > arena->newest->size_bytes) {
        size_t block_bytes = GREATER(size_bytes, BLOCK_BYTES);
        struct arena_block *block = memory_allocate(1, sizeof *block + block_bytes);
        block->older = arena->newest;
        block->size_bytes = block_bytes;
        arena->newest = block;
        offset = 0;
    }
    arena->used_bytes = offset + size_bytes;
    return arena->newest->data + offset;
}

void *arena_allocate(struct arena *arena, size_t size_bytes)
{
    return take(arena, size_bytes, alignof(max_align_t));
}

char *arena_copy(struct arena *arena, const void *data, size_t size_bytes)
{
    char *copy = take(arena, size_bytes + 1, 1);
    if (size_bytes)
        memcpy(copy, data, size_bytes);
    return copy;
}

char *arena_copy_text(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text));
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
    arena->used_bytes = 0;
}
