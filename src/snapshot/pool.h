// Like an arena, for code that also runs in the agent: when memory runs out it gives NULL and
// remembers that. All zeros is an empty pool.
#pragma once

#include "base/macros.h"

#include <stdbool.h>
#include <stddef.h>

struct pool {
    struct pool_block *newest;
    bool has_failed;
};

void *pool_allocate(struct pool *pool, size_t size_bytes);               // zeroed
char *pool_copy(struct pool *pool, const void *data, size_t size_bytes); // ends in a NUL
void pool_free(struct pool *pool);

// These give "" in place of NULL.
const char *pool_format(struct pool *pool, const char *format, ...) PRINTF_LIKE(2);
const char *pool_adopt_text(struct pool *pool, char *text); // frees `text`, which may be NULL

// Makes room for one more item in an ARRAY whose items lie in the pool.
bool pool_reserve(struct pool *pool, void *array, size_t item_bytes);

#define POOL_PUSH(pool, array, ...)                                                                \
    (pool_reserve(pool, array, sizeof *(array)->items)                                             \
         ? (void)((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++)                \
         : (void)0)
