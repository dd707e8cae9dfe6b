// Bytes as OpenCL C's scalars and vectors.
#pragma once

#include "snapshot/snapshot.h"
#include "table/units.h"

struct scalar_type {
    const char *name;
    enum {
        SCALAR_SIGNED,
        SCALAR_UNSIGNED,
        SCALAR_FLOAT
    } kind;
    size_t size_bytes;
};

struct element {
    const struct scalar_type *scalar;
    size_t component_count;
    size_t size_bytes;    // a vector of 3 takes the room of 4, but not in an image
    const char *channels; // the letter of each component of an image, as in "bgra"; else NULL
    bool is_normalized;   // an image's integers stand for 0 to 1, or -1 to 1
};

// From a name such as uchar4.
bool element_named(const char *name, struct element *element);

// A packed format, such as 565, is one integer.
struct element element_of_image(const struct snapshot_image *image);

struct units element_name(struct element element);

// The bytes need not be aligned.
double scalar_read(const struct scalar_type *scalar, const void *bytes);

// Digits that read back as the same value; with `format` 'x', its bits.
struct units scalar_text(const struct scalar_type *scalar, const void *bytes, char format);
