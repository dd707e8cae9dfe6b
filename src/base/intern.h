// Numbers distinct byte strings 0, 1, 2... in the order first seen: for names, and for grouping by
// a struct of keys (one without padding). All zeros is an empty set.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/map.h"

struct interned {
    const char *data; // ends in a NUL and never moves
    size_t size;
};

struct intern_set {
    ARRAY(struct interned) entries;
    struct map by_hash;
    struct arena arena;
};

// A new string gets the number `entries.count` had before the call.
size_t intern_bytes(struct intern_set *set, const void *data, size_t size);
size_t intern_text(struct intern_set *set, const char *text);
void intern_free(struct intern_set *set);

static inline const char *interned_text(const struct intern_set *set, size_t number)
{
    return set->entries.items[number].data;
}
