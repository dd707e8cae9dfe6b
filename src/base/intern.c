#include "base/intern.h"

#include <string.h>
#include <xxhash.h>

size_t intern_bytes(struct intern_set *set, const void *data, size_t size)
{
    for (uint64_t hash = XXH3_64bits(data, size);; hash++) {
        uint64_t *number_plus_one = map_insert(&set->by_hash, hash);
        if (!*number_plus_one) {
            array_push(&set->entries, (struct interned){arena_copy(&set->arena, data, size), size});
            *number_plus_one = set->entries.count;
            return set->entries.count - 1;
        }
        const struct interned *entry = &set->entries.items[*number_plus_one - 1];
        if (entry->size == size && (!size || memcmp(entry->data, data, size) == 0))
            return *number_plus_one - 1;
    }
}

size_t intern_text(struct intern_set *set, const char *text)
{
    return intern_bytes(set, text, strlen(text));
}

void intern_free(struct intern_set *set)
{
    array_free(&set->entries);
    map_free(&set->by_hash);
    arena_free(&set->arena);
}
