#pragma once

#include <stddef.h>
#include <stdint.h>

struct keyed {
    int64_t key;
    int64_t value;
};

// By rising key, keeping the order of equals, in linear time: many times faster than qsort.
void sort_keyed(struct keyed *items, size_t count);
