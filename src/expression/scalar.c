#include "expression/scalar.h"

#include <math.h>

void scalar_store(const struct datatype *type, union scalar value, void *bytes)
{
    if (type->kind == DATATYPE_REAL && type->size_bytes == 4)
        memcpy(bytes, &(float){(float)value.real}, 4);
    else if (type->kind == DATATYPE_REAL && type->size_bytes == 2)
        memcpy(bytes, &(uint16_t){half_bits(value.real)}, 2);
    else
        memcpy(bytes, &value, type->size_bytes);
}

static union scalar saturate(const struct datatype *to, double real)
{
    int bits = 8 * (int)to->size_bytes - to->is_signed;
    uint64_t largest = UINT64_MAX >> (64 - bits);
    if (isnan(real))
        return (union scalar){0};
    if (real >= ldexp(1, bits))
        return (union scalar){largest};
    if (!to->is_signed)
        return (union scalar){real > 0 ? (uint64_t)real : 0};
    return (union scalar){real > -ldexp(1, bits) ? (uint64_t)(int64_t)real : ~largest};
}

union scalar scalar_convert(const struct datatype *from, const struct datatype *to,
                            union scalar value)
{
    bool is_real = from->kind == DATATYPE_REAL;
    if (to->is_boolean)
        return (union scalar){is_real ? value.real != 0 : value.bits != 0};
    if (to->kind != DATATYPE_REAL)
        return is_real ? saturate(to, value.real) : scalar_fit(to, value);
    // By way of double, a long would be rounded twice.
    if (!is_real && to->size_bytes == 4)
        value.real = from->is_signed ? (float)value.integer : (float)value.bits;
    else if (!is_real)
        value.real = from->is_signed ? (double)value.integer : (double)value.bits;
    return scalar_fit(to, value);
}
