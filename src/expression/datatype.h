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

// A scalar, held in the widest of its kind: an integer is extended by its sign, a real is exact.
union scalar {
    uint64_t bits;
    int64_t integer;
    double real;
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

// These take a scalar type.
union scalar scalar_load(const struct datatype *type, const void *bytes);
void scalar_store(const struct datatype *type, union scalar value, void *bytes);
// Wraps an integer, or rounds a real, to the type's size.
union scalar scalar_fit(const struct datatype *type, union scalar value);
// As a cast does. A real beyond an integer's range saturates.
union scalar scalar_convert(const struct datatype *from, const struct datatype *to,
                            union scalar value);
