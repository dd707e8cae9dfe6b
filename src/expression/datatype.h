// The types of OpenCL C. A typedef is a copy of its type under another name.
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

#define LANE_LIMIT 16
#define VECTOR_LIMIT_BYTES (LANE_LIMIT * 8)

enum datatype_kind {
    DATATYPE_VOID,
    DATATYPE_INTEGER, // bool and enums too
    DATATYPE_REAL,
    DATATYPE_POINTER,
    DATATYPE_VECTOR,
    DATATYPE_ARRAY,
    DATATYPE_RECORD, // a struct or a union
};

struct datatype_member {
    const char *name;
    const struct datatype *type; // NULL for an enum's constant
    int64_t value;               // the offset in bytes, or the constant
};

struct datatype {
    enum datatype_kind kind;
    const char *name;
    uint64_t size_bytes;
    bool is_signed;
    bool is_boolean;
    const struct datatype *element; // of a pointer, a vector or an array
    uint64_t count;                 // of elements or members
    const struct datatype_member *members;
};

extern const struct datatype datatype_void;

const struct datatype *datatype_integer(uint64_t size_bytes, bool is_signed);
const struct datatype *datatype_real(uint64_t size_bytes);
const struct datatype *datatype_pointer(struct arena *arena, const struct datatype *element);
const struct datatype *datatype_array(struct arena *arena, const struct datatype *element,
                                      uint64_t count);
const struct datatype *datatype_vector(struct arena *arena, const struct datatype *element,
                                       uint64_t count);

// One of the language's own, such as uint or float4; else NULL.
const struct datatype *datatype_find(struct arena *arena, const char *name);

static inline bool datatype_is_number(const struct datatype *type)
{
    return type->kind == DATATYPE_INTEGER || type->kind == DATATYPE_REAL;
}

static inline bool datatype_is_scalar(const struct datatype *type)
{
    return datatype_is_number(type) || type->kind == DATATYPE_POINTER;
}

// A vector's element, and any other type itself.
static inline const struct datatype *datatype_lane(const struct datatype *type)
{
    return type->kind == DATATYPE_VECTOR ? type->element : type;
}

static inline unsigned datatype_lane_count(const struct datatype *type)
{
    return type->kind == DATATYPE_VECTOR ? (unsigned)type->count : 1;
}

// A letter for each of its bytes: '2', '4' or '8' where a real of that size starts, '?' where one
// would in a union, and '.' elsewhere. A type that is too large for that gets just "?".
const char *datatype_mark_reals(struct arena *arena, const struct datatype *type);
