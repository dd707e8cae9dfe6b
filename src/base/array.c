#include "base/array.h"

#include "base/memory.h"

#include <string.h>

void *array_grow(void *items, size_t *capacity, size_t needed, size_t item_bytes)
{
    *capacity = GREATER(needed, *capacity ? *capacity * 2 : 8);
    return memory_resize(items, *capacity, item_bytes);
}

void array_free(void *array)
{
    ARRAY(char) any;
    memcpy(&any, array, sizeof any);
    free(any.items);
    memset(array, 0, sizeof any);
}
