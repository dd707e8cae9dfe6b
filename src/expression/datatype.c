#include "expression/datatype.h"

#include "base/buffer.h"
#include "base/cleanup.h"

#include <math.h>

const struct datatype datatype_void = {DATATYPE_VOID, "void"};

// Integers come first, by size and then by sign; reals follow, by size.
static const struct datatype scalars[] = {
    {DATATYPE_INTEGER, "uchar", 1},
    {DATATYPE_INTEGER, "char", 1, .is_signed = true},
    {DATATYPE_INTEGER, "ushort", 2},
    {DATATYPE_INTEGER, "short", 2, .is_signed = true},
    {DATATYPE_INTEGER, "uint", 4},
    {DATATYPE_INTEGER, "int", 4, .is_signed = true},
    {DATATYPE_INTEGER, "ulong", 8},
    {DATATYPE_INTEGER, "long", 8, .is_signed = true},
    {DATATYPE_REAL, "half", 2},
    {DATATYPE_REAL, "float", 4},
    {DATATYPE_REAL, "double", 8},
    {DATATYPE_INTEGER, "bool", 1, .is_boolean = true},
    {DATATYPE_INTEGER, "size_t", 8},
    {DATATYPE_INTEGER, "uintptr_t", 8},
    {DATATYPE_INTEGER, "intptr_t", 8, .is_signed = true},
    {DATATYPE_INTEGER, "ptrdiff_t", 8, .is_signed = true},
};

#define VECTOR_ELEMENT_COUNT 11

const struct datatype *datatype_integer(uint64_t size_bytes, bool is_signed)
{
    return &scalars[2 * __builtin_ctzll(size_bytes | 8) + is_signed];
}

const struct datatype *datatype_real(uint64_t size_bytes)
{
    return &scalars[size_bytes == 2 ? 8 : size_bytes == 4 ? 9 : 10];
}

static const struct datatype *keep(struct arena *arena, struct datatype type)
{
    type.name = arena_copy_text(arena, type.name);
    struct datatype *kept = arena_allocate(arena, sizeof *kept);
    *kept = type;
    return kept;
}

// Where a declarator would go in a type's name: before the first bound of an array.
static int name_start_length(const struct datatype *type)
{
    return (int)strcspn(type->name, type->kind == DATATYPE_ARRAY ? "[" : "");
}

const struct datatype *datatype_pointer(struct arena *arena, const struct datatype *element)
{
    int length = name_start_length(element);
    const char *star = element->name[length]                        ? " (*)"
                       : length && element->name[length - 1] == '*' ? "*"
                                                                    : " *";
    AUTO_FREE char *name =
        memory_format("%.*s%s%s", length, element->name, star, element->name + length);
    return keep(arena, (struct datatype){DATATYPE_POINTER, name, 8, .element = element});
}

const struct datatype *datatype_array(struct arena *arena, const struct datatype *element,
                                      uint64_t count)
{
    int length = name_start_length(element);
    AUTO_FREE char *name =
        memory_format("%.*s[%lu]%s", length, element->name, count, element->name + length);
    uint64_t size_bytes;
    if (__builtin_mul_overflow(element->size_bytes, count, &size_bytes))
        size_bytes = UINT64_MAX;
    return keep(arena, (struct datatype){DATATYPE_ARRAY, name, size_bytes, .element = element,
                                         .count = count});
}

const struct datatype *datatype_vector(struct arena *arena, const struct datatype *element,
                                       uint64_t count)
{
    element = element->kind == DATATYPE_REAL
                  ? datatype_real(element->size_bytes)
                  : datatype_integer(element->size_bytes, element->is_signed);
    AUTO_FREE char *name = memory_format("%s%lu", element->name, count);
    uint64_t size_bytes = element->size_bytes * (count == 3 ? 4 : count);
    return keep(arena, (struct datatype){DATATYPE_VECTOR, name, size_bytes, .element = element,
                                         .count = count});
}

const struct datatype *datatype_find(struct arena *arena, const char *name)
{
    static const char *const widths[] = {"2", "3", "4", "8", "16"};
    for (size_t index = 0; index < LENGTH(scalars); index++) {
        size_t length = strlen(scalars[index].name);
        if (strncmp(name, scalars[index].name, length) != 0)
            continue;
        if (!name[length])
            return &scalars[index];
        for (size_t width = 0; index < VECTOR_ELEMENT_COUNT && width < LENGTH(widths); width++)
            if (strcmp(name + length, widths[width]) == 0)
                return datatype_vector(arena, &scalars[index], strtoul(widths[width], NULL, 10));
    }
    return strcmp(name, "void") == 0 ? &datatype_void : NULL;
}

#define LOAD(type, bytes)                                                                          \
    ({                                                                                             \
        type loaded;                                                                               \
        memcpy(&loaded, bytes, sizeof loaded);                                                     \
        loaded;                                                                                    \
    })

union scalar scalar_load(const struct datatype *type, const void *bytes)
{
    if (type->size_bytes == 8)
        return LOAD(union scalar, bytes);
    if (type->kind == DATATYPE_REAL)
        return (union scalar){.real = type->size_bytes == 4 ? (double)LOAD(float, bytes)
                                                            : (double)LOAD(_Float16, bytes)};
    uint64_t bits = type->size_bytes == 4   ? LOAD(uint32_t, bytes)
                    : type->size_bytes == 2 ? LOAD(uint16_t, bytes)
                                            : LOAD(uint8_t, bytes);
    return scalar_fit(type, (union scalar){bits});
}

void scalar_store(const struct datatype *type, union scalar value, void *bytes)
{
    if (type->kind == DATATYPE_REAL && type->size_bytes == 4)
        memcpy(bytes, &(float){(float)value.real}, 4);
    else if (type->kind == DATATYPE_REAL && type->size_bytes == 2)
        memcpy(bytes, &(_Float16){(_Float16)value.real}, 2);
    else
        memcpy(bytes, &value, type->size_bytes);
}

union scalar scalar_fit(const struct datatype *type, union scalar value)
{
    if (type->size_bytes == 8)
        return value;
    if (type->kind == DATATYPE_REAL)
        return (union scalar){.real = type->size_bytes == 4 ? (double)(float)value.real
                                                            : (double)(_Float16)value.real};
    unsigned spare = 64 - 8 * (unsigned)type->size_bytes;
    value.bits <<= spare;
    if (type->is_signed)
        value.integer >>= spare;
    else
        value.bits >>= spare;
    return value;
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
