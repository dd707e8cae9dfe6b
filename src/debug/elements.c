#include "debug/elements.h"

#include "api/opencl.h"
#include "base/half.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct scalar_type scalars[] = {
    {"char", SCALAR_SIGNED, 1},     {"uchar", SCALAR_UNSIGNED, 1}, {"short", SCALAR_SIGNED, 2},
    {"ushort", SCALAR_UNSIGNED, 2}, {"int", SCALAR_SIGNED, 4},     {"uint", SCALAR_UNSIGNED, 4},
    {"long", SCALAR_SIGNED, 8},     {"ulong", SCALAR_UNSIGNED, 8}, {"half", SCALAR_FLOAT, 2},
    {"float", SCALAR_FLOAT, 4},     {"double", SCALAR_FLOAT, 8},
};

bool element_named(const char *name, struct element *element)
{
    static const char *const widths[] = {[1] = "", "2", "3", "4", [8] = "8", [16] = "16"};
    for (const struct scalar_type *scalar = scalars; scalar < scalars + LENGTH(scalars); scalar++) {
        size_t length = strlen(scalar->name);
        for (size_t count = 1; !strncasecmp(name, scalar->name, length) && count < LENGTH(widths);
             count++) {
            *element = (struct element){scalar, count, (count + (count == 3)) * scalar->size_bytes};
            if (widths[count] && !strcmp(name + length, widths[count]))
                return true;
        }
    }
    return false;
}

struct element element_of_image(const struct snapshot_image *image)
{
    static const struct {
        int64_t type;
        const char *scalar;
        bool is_normalized;
    } types[] = {
        {CL_SNORM_INT8, "char", true},  {CL_SNORM_INT16, "short", true},
        {CL_UNORM_INT8, "uchar", true}, {CL_UNORM_INT16, "ushort", true},
        {CL_SIGNED_INT8, "char"},       {CL_SIGNED_INT16, "short"},
        {CL_SIGNED_INT32, "int"},       {CL_UNSIGNED_INT8, "uchar"},
        {CL_UNSIGNED_INT16, "ushort"},  {CL_UNSIGNED_INT32, "uint"},
        {CL_HALF_FLOAT, "half"},        {CL_FLOAT, "float"},
    };
    static const struct {
        int64_t order;
        const char *channels;
    } orders[] = {{CL_A, "a"},        {CL_RA, "ra"},     {CL_BGRA, "bgra"},
                  {CL_sBGRA, "bgra"}, {CL_ARGB, "argb"}, {CL_ABGR, "abgr"}};
    struct element element;
    element_named(image->pixel_bytes == 4   ? "uint"
                  : image->pixel_bytes == 2 ? "ushort"
                                            : "uchar",
                  &element);
    for (size_t index = 0; index < LENGTH(types); index++)
        if (types[index].type == image->channel_type &&
            element_named(types[index].scalar, &element))
            element.is_normalized = types[index].is_normalized;
    size_t count = (size_t)GREATER(image->pixel_bytes, 0) / element.scalar->size_bytes;
    element.component_count = LESSER(GREATER(count, (size_t)1), (size_t)4);
    element.size_bytes = element.component_count * element.scalar->size_bytes;
    element.channels = "rgba";
    for (size_t index = 0; index < LENGTH(orders); index++)
        if (orders[index].order == image->channel_order)
            element.channels = orders[index].channels;
    return element;
}

struct units element_name(struct element element)
{
    struct units name;
    snprintf(name.text, sizeof name.text, "%s%.0zu", element.scalar->name,
             element.component_count > 1 ? element.component_count : 0);
    return name;
}

static uint64_t read_bits(const struct scalar_type *scalar, const void *bytes)
{
    uint64_t bits = 0;
    if (scalar->size_bytes == 4)
        memcpy(&bits, bytes, 4);
    else
        memcpy(&bits, bytes, scalar->size_bytes);
    return bits;
}

static int64_t extend_sign(const struct scalar_type *scalar, uint64_t bits)
{
    size_t shift = 64 - 8 * scalar->size_bytes;
    return (int64_t)(bits << shift) >> shift;
}

double scalar_read(const struct scalar_type *scalar, const void *bytes)
{
    union {
        uint64_t bits;
        float single;
        double wide;
    } value = {read_bits(scalar, bytes)};
    if (scalar->kind == SCALAR_FLOAT)
        return scalar->size_bytes == 4   ? value.single
               : scalar->size_bytes == 8 ? value.wide
                                         : half_value(value.bits);
    return scalar->kind == SCALAR_SIGNED ? (double)extend_sign(scalar, value.bits)
                                         : (double)value.bits;
}

struct units scalar_text(const struct scalar_type *scalar, const void *bytes, char format)
{
    struct units out;
    unsigned long long bits = read_bits(scalar, bytes);
    double value = scalar_read(scalar, bytes);
    if (format == 'x')
        snprintf(out.text, sizeof out.text, "0x%0*llx", 2 * (int)scalar->size_bytes, bits);
    else if (scalar->kind == SCALAR_UNSIGNED)
        snprintf(out.text, sizeof out.text, "%llu", bits);
    else if (scalar->kind == SCALAR_SIGNED)
        snprintf(out.text, sizeof out.text, "%lld", (long long)extend_sign(scalar, bits));
    else if (isnan(value))
        snprintf(out.text, sizeof out.text, "nan");
    else
        for (int digits = scalar->size_bytes == 8 ? 15 : 6; digits <= 17; digits++) {
            snprintf(out.text, sizeof out.text, "%.*g", digits, value);
            if (scalar->size_bytes == 8 ? strtod(out.text, NULL) == value
                                        : strtof(out.text, NULL) == (float)value)
                break;
        }
    return out;
}
