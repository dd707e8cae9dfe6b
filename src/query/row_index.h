// Finds the rows whose cell in one column may equal a value, so that a join is not quadratic.
// It takes 8 bytes a row and keeps no values: the caller compares them. All zeros is unbuilt.
#pragma once

#include "table/table.h"

#define ROW_INDEX_END UINT32_MAX

struct row_index {
    uint32_t *first; // by bucket
    uint32_t *next;  // by row
    uint32_t bucket_count;
    uint64_t lookup_count; // kept by the caller
};

// `row_count` must be below ROW_INDEX_END. Call row_index_add for each row in turn, then finish.
void row_index_start(struct row_index *index, uint32_t row_count);
void row_index_add(struct row_index *index, uint32_t row, struct cell value);
void row_index_finish(struct row_index *index, uint32_t row_count);
void row_index_free(struct row_index *index);

// The first candidate; `next` leads to the others, in rising order, up to ROW_INDEX_END.
uint32_t row_index_find(const struct row_index *index, struct cell value);
