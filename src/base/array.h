// A growable array of any type. All zeros is an empty one; growing moves the items.
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

void *array_grow(void *items, size_t *capacity, size_t needed, size_t item_bytes)
    __attribute__((returns_nonnull));

#define array_reserve(array, needed)                                                               \
    ((array)->items =                                                                              \
         (array)->items && (needed) <= (array)->capacity                                           \
             ? (array)->items                                                                      \
             : array_grow((array)->items, &(array)->capacity, (needed), sizeof *(array)->items))

// Appends a value and gives its address.
#define array_push(array, ...)                                                                     \
    ({                                                                                             \
        __auto_type push_array = (array);                                                          \
        __typeof__(*push_array->items) push_value = (__VA_ARGS__);                                 \
        array_reserve(push_array, push_array->count + 1);                                          \
        push_array->items[push_array->count] = push_value;                                         \
        &push_array->items[push_array->count++];                                                   \
    })

#define array_sort(array, compare)                                                                 \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare)   \
                        : (void)0)

// Frees any ARRAY and leaves it empty. Serves as a cleanup function: AUTO(array_free).
void array_free(void *array);

// `item` is a pointer to each element in turn.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name being declared
#define FOR_EACH(item, array)                                                                      \
    for (__auto_type item = (array)->items; item && item < (array)->items + (array)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)
