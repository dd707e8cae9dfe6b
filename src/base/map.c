#include "base/map.h"

#include "base/memory.h"

#include <stdlib.h>

static struct map_entry *place_of(const struct map *map, uint64_t key)
{
    for (size_t index = map_hash(key);; index++) {
        struct map_entry *entry = &map->entries[index & (map->capacity - 1)];
        if (!entry->is_used || entry->key == key)
            return entry;
    }
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->entries = memory_allocate_filled(map->capacity, sizeof *map->entries);
    for (size_t index = 0; index < old.capacity; index++)
        if (old.entries[index].is_used)
            *place_of(map, old.entries[index].key) = old.entries[index];
    free(old.entries);
}

uint64_t *map_insert(struct map *map, uint64_t key)
{
    if (map->count * 2 >= map->capacity)
        grow(map);
    struct map_entry *entry = place_of(map, key);
    if (!entry->is_used) {
        *entry = (struct map_entry){.key = key, .is_used = true};
        map->count++;
    }
    return &entry->value;
}

void map_remove(struct map *map, uint64_t key)
{
    if (!map_find(map, key))
        return;
    struct map_entry *removed = place_of(map, key);
    removed->is_used = false;
    map->count--;
    // The entries behind the hole may have probed past it: place each again.
    for (size_t index = (size_t)(removed - map->entries) + 1;; index++) {
        struct map_entry *entry = &map->entries[index & (map->capacity - 1)];
        if (!entry->is_used)
            return;
        struct map_entry moved = *entry;
        entry->is_used = false;
        *place_of(map, moved.key) = moved;
    }
}

void map_free(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}
