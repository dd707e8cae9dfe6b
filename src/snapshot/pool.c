#include "snapshot/pool.h"

#include "base/array.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct pool_block {
    struct pool_block *older;
    max_align_t data[];
};

void *pool_allocate(struct pool *pool, size_t size_bytes)
{
    struct pool_block *block = calloc(1, sizeof *block + size_bytes);
    pool->has_failed |= !block;
    if (!block)
        return NULL;
    block->older = pool->newest;
    pool->newest = block;
    return block->data;
}

char *pool_copy(struct pool *pool, const void *data, size_t size_bytes)
{
    char *copy = pool_allocate(pool, size_bytes + 1);
    return copy && size_bytes ? memcpy(copy, data, size_bytes) : copy;
}

const char *pool_adopt_text(struct pool *pool, char *text)
{
    const char *copy = text ? pool_copy(pool, text, strlen(text)) : NULL;
    free(text);
    return copy ? copy : "";
}

const char *pool_format(struct pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    bool is_made = vasprintf(&text, format, arguments) >= 0;
    va_end(arguments);
    pool->has_failed |= !is_made;
    return pool_adopt_text(pool, is_made ? text : NULL);
}

bool pool_reserve(struct pool *pool, void *array, size_t item_bytes)
{
    ARRAY(char) any;
    memcpy(&any, array, sizeof any);
    if (any.count < any.capacity)
        return true;
    any.capacity = 2 * any.count + 8;
    char *items = pool_allocate(pool, any.capacity * item_bytes);
    if (!items)
        return false;
    any.items = any.count ? memcpy(items, any.items, any.count * item_bytes) : items;
    memcpy(array, &any, sizeof any);
    return true;
}

void pool_free(struct pool *pool)
{
    while (pool->newest) {
        struct pool_block *block = pool->newest;
        pool->newest = block->older;
        free(block);
    }
}
