// Single values. Every function here takes scalar types.
#pragma once

#include "base/half.h"
#include "expression/datatype.h"

#include <string.h>

// A scalar, held in the widest of its kind: an integer is extended by its sign, a real is exact.
union scalar {
    uint64_t bits;
    int64_t integer;
    double real;
};

// Wraps an integer, or rounds a real, to the type's size.
static inline union scalar scalar_fit(const struct datatype *type, union scalar value)
{
    if (type->size_bytes == 8)
        return value;
    if (type->kind == DATATYPE_REAL)
        return (union scalar){.real = type->size_bytes == 4 ? (double)(float)value.real
                                                            : half_value(half_bits(value.real))};
    unsigned spare = 64 - 8 * (unsigned)type->size_bytes;
    value.bits <<= spare;
    if (type->is_signed)
        value.integer >>= spare;
    else
        value.bits >>= spare;
    return value;
}

#define SCALAR_READ(type, bytes)                                                                   \
    ({                                                                                             \
        type loaded;                                                                               \
        memcpy(&loaded, bytes, sizeof loaded);                                                     \
        loaded;                                                                                    \
    })

static inline union scalar scalar_load(const struct datatype *type, const void *bytes)
{
    if (type->size_bytes == 8)
        return SCALAR_READ(union scalar, bytes);
    if (type->kind == DATATYPE_REAL)
        return (union scalar){.real = type->size_bytes == 4
                                          ? (double)SCALAR_READ(float, bytes)
                                          : half_value(SCALAR_READ(uint16_t, bytes))};
    uint64_t bits = type->size_bytes == 4   ? SCALAR_READ(uint32_t, bytes)
                    : type->size_bytes == 2 ? SCALAR_READ(uint16_t, bytes)
                                            : SCALAR_READ(uint8_t, bytes);
    return scalar_fit(type, (union scalar){bits});
}

void scalar_store(const struct datatype *type, union scalar value, void *bytes);

// As a cast does. A real beyond an integer's range saturates.
union scalar scalar_convert(const struct datatype *from, const struct datatype *to,
                            union scalar value);
