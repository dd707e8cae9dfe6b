#include "replay/compare.h"

#include "api/opencl.h"
#include "base/cursor.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

struct element_type compare_type_named(const char *name)
{
    static const struct {
        const char *name;
        struct element_type type;
    } scalars[] = {
        {"char", {ELEMENT_INTEGER, 1}}, {"short", {ELEMENT_INTEGER, 2}},
        {"int", {ELEMENT_INTEGER, 4}},  {"long", {ELEMENT_INTEGER, 8}},
        {"half", {ELEMENT_FLOAT, 2}},   {"float", {ELEMENT_FLOAT, 4}},
        {"double", {ELEMENT_FLOAT, 8}},
    };
    name += *name == 'u';
    for (size_t index = 0; index < LENGTH(scalars); index++) {
        size_t length = strlen(scalars[index].name);
        if (strncmp(name, scalars[index].name, length) != 0)
            continue;
        // clang spells out a vector as: float __attribute__((ext_vector_type(4)))
        const char *spelled = strstr(name, "ext_vector_type(");
        char *end;
        struct element_type type = scalars[index].type;
        type.width = strtoul(spelled ? strchr(spelled, '(') + 1 : name + length, &end, 10) ?: 1;
        if (type.width <= 16 && !isalnum((unsigned char)*end) && *end != '_')
            return type;
    }
    return (struct element_type){ELEMENT_UNKNOWN, 4, 1};
}

struct element_type compare_type_of_image(const struct snapshot_image *image)
{
    struct element_type type = {ELEMENT_INTEGER, 1};
    switch (image->channel_type) {
    case CL_FLOAT:
        type = (struct element_type){ELEMENT_FLOAT, 4};
        break;
    case CL_HALF_FLOAT:
        type = (struct element_type){ELEMENT_FLOAT, 2};
        break;
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
        type = (struct element_type){ELEMENT_NORMALIZED, 1};
        break;
    case CL_SNORM_INT16:
    case CL_UNORM_INT16:
        type = (struct element_type){ELEMENT_NORMALIZED, 2};
        break;
    default:
        break;
    }
    type.width = 1;
    return type;
}

static unsigned stored_width(struct element_type type)
{
    return type.width == 3 ? 4 : type.width;
}

uint64_t compare_element_bytes(struct element_type type)
{
    return type.kind == ELEMENT_UNKNOWN ? 0 : (uint64_t)type.scalar_bytes * stored_width(type);
}

static uint64_t read_bits(const uint8_t *data, unsigned size)
{
    uint64_t bits = 0;
    memcpy(&bits, data, size);
    return bits;
}

static double read_real(const uint8_t *data, unsigned size)
{
    struct cursor cursor = cursor_over(data, size);
    if (size != 2)
        return size == 4 ? CURSOR_READ(&cursor, float) : CURSOR_READ(&cursor, double);
    unsigned bits = CURSOR_READ(&cursor, uint16_t);
    int exponent = (int)(bits >> 10 & 31);
    unsigned fraction = bits & 1023;
    double magnitude = exponent == 31
                           ? (fraction ? NAN : INFINITY)
                           : ldexp(fraction | (exponent ? 1024 : 0), (exponent ?: 1) - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

// Cancellation leaves an error that is small only beside the values that took part. The geometric
// mean stands for those, since one huge value must not excuse all the others.
static double typical_magnitude(const struct compared_memory *memory)
{
    unsigned size = memory->type.scalar_bytes;
    uint64_t count = memory->size_bytes / size;
    double logarithms = 0;
    uint64_t taken = 0;
    for (uint64_t index = 0; index < count; index += count / 4096 | 1) {
        double value = read_real(memory->expected + index * size, size);
        if (isnormal(value)) {
            logarithms += log2(fabs(value));
            taken++;
        }
    }
    return taken ? exp2(logarithms / (double)taken) : 0;
}

static bool is_rounded(const struct compared_memory *memory, uint64_t offset, double typical)
{
    unsigned size = memory->type.scalar_bytes;
    if (memory->type.kind == ELEMENT_INTEGER)
        return false;
    if (memory->type.kind == ELEMENT_NORMALIZED)
        return llabs((int64_t)(read_bits(memory->found + offset, size) -
                               read_bits(memory->expected + offset, size))) <= 1;
    double found = read_real(memory->found + offset, size);
    double expected = read_real(memory->expected + offset, size);
    if (memory->type.kind == ELEMENT_UNKNOWN && !(fabs(found) > 1e-20 && fabs(expected) > 1e-20))
        return false;
    if (!isfinite(found) || !isfinite(expected))
        return isnan(found) && isnan(expected);
    // Half of the significand's bits must agree. A device may flush what is not normal to zero.
    double tolerance = size == 2 ? 0x1p-6 : size == 4 ? 0x1p-12 : 0x1p-26;
    double least_normal = size == 2 ? 0x1p-14 : size == 4 ? 0x1p-126 : 0x1p-1022;
    return fabs(found - expected) <= fmax(tolerance * fmax(fabs(expected), typical), least_normal);
}

static void describe(struct comparison *comparison, const struct compared_memory *memory,
                     uint64_t offset, uint64_t count)
{
    struct element_type type = memory->type;
    unsigned size = type.scalar_bytes;
    AUTO(buffer_free) struct buffer text = {0};
    buffer_format(&text, "%" PRIu64 " of %" PRIu64 " values of %s differ; ", count,
                  memory->size_bytes / size, memory->name);
    if (type.kind == ELEMENT_UNKNOWN)
        buffer_format(&text, "the word at byte %" PRIu64 ", which may be padding,", offset);
    else
        buffer_format(&text, "%s[%" PRIu64 "]", memory->name, offset / compare_element_bytes(type));
    if (type.width > 1)
        buffer_format(&text, ".s%x", (unsigned)(offset / size % stored_width(type)));
    if (type.kind == ELEMENT_FLOAT)
        buffer_format(&text, " is %.9g, not %.9g", read_real(memory->found + offset, size),
                      read_real(memory->expected + offset, size));
    else
        buffer_format(&text, " is 0x%" PRIx64 ", not 0x%" PRIx64,
                      read_bits(memory->found + offset, size),
                      read_bits(memory->expected + offset, size));
    snprintf(comparison->text, sizeof comparison->text, "%s", text.data);
}

static bool differs(const struct compared_memory *memory, uint64_t offset)
{
    unsigned size = memory->type.scalar_bytes;
    return memcmp(memory->found + offset, memory->expected + offset, size) != 0 &&
           !(memory->type.width == 3 && offset / size % 4 == 3) &&
           !(memory->before && memcmp(memory->found + offset, memory->before + offset, size) == 0);
}

bool compare_is_block_equal(const struct compared_memory *memory, uint64_t block)
{
    uint64_t start = block * COMPARE_BLOCK_BYTES;
    uint64_t size = LESSER((uint64_t)COMPARE_BLOCK_BYTES, memory->size_bytes - start);
    return memcmp(memory->found + start, memory->expected + start, size) == 0 ||
           (memory->before && memcmp(memory->found + start, memory->before + start, size) == 0);
}

void compare_memory(struct comparison *comparison, const struct compared_memory *memory)
{
    comparison->agreement = GREATER(comparison->agreement, (int64_t)AGREEMENT_EXACT);
    if (comparison->agreement == AGREEMENT_NONE)
        return;
    struct compared_memory typed = *memory;
    if (memory->size_bytes % memory->type.scalar_bytes)
        typed.type = (struct element_type){ELEMENT_INTEGER, 1, 1};
    double typical = typed.type.kind == ELEMENT_FLOAT ? NAN : 0; // found when first needed
    uint64_t wrong_count = 0;
    uint64_t first_wrong = 0;
    for (uint64_t block = 0; block * COMPARE_BLOCK_BYTES < typed.size_bytes; block++) {
        if (typed.is_block_equal ? typed.is_block_equal[block]
                                 : compare_is_block_equal(&typed, block))
            continue;
        uint64_t end = LESSER((block + 1) * COMPARE_BLOCK_BYTES, typed.size_bytes);
        for (uint64_t offset = block * COMPARE_BLOCK_BYTES; offset < end;
             offset += typed.type.scalar_bytes) {
            if (!differs(&typed, offset))
                continue;
            comparison->agreement = AGREEMENT_ROUNDED;
            typical = isnan(typical) ? typical_magnitude(&typed) : typical;
            if (!is_rounded(&typed, offset, typical) && !wrong_count++)
                first_wrong = offset;
        }
    }
    if (!wrong_count)
        return;
    comparison->agreement = AGREEMENT_NONE;
    describe(comparison, &typed, first_wrong, wrong_count);
}
