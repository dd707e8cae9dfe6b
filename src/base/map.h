// A hash map from 64-bit keys to 64-bit values. All zeros is an empty map.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_entry {
    uint64_t key;
    uint64_t value;
    bool is_used;
};

struct map {
    struct map_entry *entries;
    size_t count;
    size_t capacity; // a power of two, at least twice the count
};

static inline uint64_t map_hash(uint64_t key)
{
    __uint128_t product = (__uint128_t)key * 0x9e3779b97f4a7c15;
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

// The key's value, or NULL. The address holds until the next insertion or removal.
static inline uint64_t *map_find(const struct map *map, uint64_t key)
{
    if (!map->count)
        return NULL;
    for (size_t index = map_hash(key);; index++) {
        struct map_entry *entry = &map->entries[index & (map->capacity - 1)];
        if (!entry->is_used)
            return NULL;
        if (entry->key == key)
            return &entry->value;
    }
}

// Like map_find, but adds a missing key with the value 0.
uint64_t *map_insert(struct map *map, uint64_t key) __attribute__((returns_nonnull));
void map_remove(struct map *map, uint64_t key);
void map_free(struct map *map);

// For grouping: the item of an ARRAY that `key` stands for. A new key appends the last argument.
#define MAP_ITEM(map, array, key, ...)                                                             \
    ({                                                                                             \
        uint64_t *map_index_plus_one = map_insert(map, key);                                       \
        if (!*map_index_plus_one) {                                                                \
            array_push(array, __VA_ARGS__);                                                        \
            *map_index_plus_one = (array)->count;                                                  \
        }                                                                                          \
        &(array)->items[*map_index_plus_one - 1];                                                  \
    })
