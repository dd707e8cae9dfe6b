// Whether two runs of a kernel left the same output, allowing for rounding.
#pragma once

#include "replay/replay.h"

enum element_kind {
    ELEMENT_UNKNOWN, // compared in words, of which those that look like floats may be rounded
    ELEMENT_INTEGER,
    ELEMENT_FLOAT,
    ELEMENT_NORMALIZED, // an image's channel, which may be off by one
};

struct element_type {
    int kind;
    unsigned scalar_bytes;
    unsigned width; // of a vector; one of 3 takes the room of 4
};

// From a name such as float4* or uint.
struct element_type compare_type_named(const char *name);
struct element_type compare_type_of_image(const struct snapshot_image *image);

// 0 for an unknown one.
uint64_t compare_element_bytes(struct element_type type);

// All zeros is AGREEMENT_UNKNOWN. Each comparison can only make it worse.
struct comparison {
    int64_t agreement;
    char text[512]; // the first difference beyond rounding
};

#define COMPARE_BLOCK_BYTES 4096

struct compared_memory {
    const char *name;
    struct element_type type;
    uint64_t size_bytes;
    const uint8_t *found;
    const uint8_t *expected;
    // Unless NULL, values that `found` still has from here are passed over: for a partial run.
    const uint8_t *before;
    const bool *is_block_equal; // or NULL: what compare_is_block_equal has said of each
};

bool compare_is_block_equal(const struct compared_memory *memory, uint64_t block);

void compare_memory(struct comparison *comparison, const struct compared_memory *memory);
