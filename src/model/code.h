// The machine code that a capture stores, with its line table.
#pragma once

#include "model/stacks.h"

struct code_range {
    uint32_t function;
    uint64_t address;
    struct bytes bytes;
};

// Holds from its address to the function's next one.
struct code_line {
    uint32_t function;
    uint64_t address;
    uint32_t file;
    uint32_t line;
};

struct code {
    ARRAY(struct code_range) ranges; // both by function, then by address
    ARRAY(struct code_line) lines;
    struct arena bytes;
};

const struct code *model_code(struct model *model) NEVER_NULL;

// The function's ranges, which are adjacent.
const struct code_range *code_ranges_of(const struct code *code, uint32_t function, size_t *count);

// NULL where the line table does not cover the address.
const struct code_line *code_line_at(const struct code *code, uint32_t function, uint64_t address);
