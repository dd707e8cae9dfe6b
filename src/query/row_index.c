#include "query/row_index.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

// Numbers that are near fall in buckets that are near, since identifiers come mostly in order.
static uint32_t bucket_of(const struct row_index *index, struct cell value)
{
    uint64_t hash = (uint64_t)value.integer;
    if (value.kind == CELL_TEXT)
        hash = XXH3_64bits(value.text, strlen(value.text));
    else if (value.kind == CELL_REAL && fabs(value.real) < 0x1p63 &&
             value.real == floor(value.real))
        hash = (uint64_t)(int64_t)value.real;
    return (uint32_t)(hash % index->bucket_count);
}

static bool is_prime(uint32_t number)
{
    for (uint32_t divisor = 2; divisor <= number / divisor; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

void row_index_start(struct row_index *index, uint32_t row_count)
{
    // With a prime, values in even steps, such as round times, still spread over every bucket.
    index->bucket_count = LESSER(row_count, UINT32_C(1) << 30) + 7;
    while (!is_prime(index->bucket_count))
        index->bucket_count++;
    index->first = memory_resize(NULL, index->bucket_count, sizeof *index->first);
    index->next = memory_resize(NULL, row_count, sizeof *index->next);
    memset(index->first, 0xff, index->bucket_count * sizeof *index->first);
}

// Until the index is finished, `next` holds each row's bucket.
void row_index_add(struct row_index *index, uint32_t row, struct cell value)
{
    index->next[row] = value.kind == CELL_NULL ? ROW_INDEX_END : bucket_of(index, value);
}

void row_index_finish(struct row_index *index, uint32_t row_count)
{
    for (uint32_t row = row_count; row--;) {
        uint32_t bucket = index->next[row];
        if (bucket == ROW_INDEX_END)
            continue;
        index->next[row] = index->first[bucket];
        index->first[bucket] = row;
    }
}

void row_index_free(struct row_index *index)
{
    free(index->first);
    free(index->next);
}

uint32_t row_index_find(const struct row_index *index, struct cell value)
{
    return value.kind == CELL_NULL ? ROW_INDEX_END : index->first[bucket_of(index, value)];
}
