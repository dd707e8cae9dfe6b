#include "base/sort.h"

#include "base/cleanup.h"
#include "base/memory.h"

#include <stdbool.h>
#include <string.h>

#define RADIX_MINIMUM 48
#define DIGIT_BITS 8
#define DIGIT_COUNT (1 << DIGIT_BITS)

static void sort_by_insertion(struct keyed *items, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        struct keyed item = items[next];
        size_t place = next;
        for (; place && items[place - 1].key > item.key; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static void sort_by_digit(const struct keyed *from, struct keyed *to, size_t count, uint64_t least,
                          int shift)
{
    size_t places[DIGIT_COUNT + 1] = {0};
    for (size_t index = 0; index < count; index++)
        places[(((uint64_t)from[index].key - least) >> shift) % DIGIT_COUNT + 1]++;
    for (size_t digit = 1; digit < DIGIT_COUNT; digit++)
        places[digit] += places[digit - 1];
    for (size_t index = 0; index < count; index++)
        to[places[(((uint64_t)from[index].key - least) >> shift) % DIGIT_COUNT]++] = from[index];
}

void sort_keyed(struct keyed *items, size_t count)
{
    if (count < RADIX_MINIMUM) {
        sort_by_insertion(items, count);
        return;
    }
    int64_t least = items[0].key;
    int64_t most = least;
    bool is_sorted = true;
    for (size_t index = 1; index < count; index++) {
        is_sorted &= items[index].key >= most;
        least = LESSER(least, items[index].key);
        most = GREATER(most, items[index].key);
    }
    if (is_sorted)
        return;
    AUTO_FREE struct keyed *spare = memory_allocate(count, sizeof *spare);
    struct keyed *sides[] = {items, spare};
    uint64_t range = (uint64_t)most - (uint64_t)least;
    int pass = 0;
    for (int shift = 0; shift < 64 && range >> shift; shift += DIGIT_BITS, pass++)
        sort_by_digit(sides[pass % 2], sides[(pass + 1) % 2], count, least, shift);
    if (pass % 2)
        memcpy(items, spare, count * sizeof *items);
}
