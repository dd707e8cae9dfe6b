// The bounds-checked reader under every binary parser. Reading past the end gives zeros and sets
// `overran`, so a parser checks once, when it is done. Integers are little-endian.
#pragma once

#include "base/macros.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct cursor {
    const uint8_t *next;
    size_t remaining;
    bool overran;
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
    return (struct cursor){.next = data, .remaining = size};
}

// The next `size` bytes, or NULL.
static inline const void *cursor_take(struct cursor *cursor, size_t size)
{
    if (UNLIKELY(size > cursor->remaining)) {
        cursor->overran = true;
        cursor->remaining = 0;
        return NULL;
    }
    const uint8_t *taken = cursor->next;
    if (size)
        cursor->next += size;
    cursor->remaining -= size;
    return taken;
}

static inline bool cursor_read(struct cursor *cursor, void *out, size_t size)
{
    const void *taken = cursor_take(cursor, size);
    if (taken)
        memcpy(out, taken, size);
    else
        memset(out, 0, size);
    return taken;
}

#define CURSOR_READ(cursor, type)                                                                  \
    ({                                                                                             \
        type cursor_value;                                                                         \
        cursor_read(cursor, &cursor_value, sizeof cursor_value);                                   \
        cursor_value;                                                                              \
    })

// A string that ends in a NUL, or "".
static inline const char *cursor_text(struct cursor *cursor)
{
    size_t length = cursor->remaining ? strnlen((const char *)cursor->next, cursor->remaining) : 0;
    const char *text = cursor_take(cursor, length + 1);
    return text ? text : "";
}
