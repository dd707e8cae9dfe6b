// Conversions from reals to integers, and to and from half.
#include "common.clh"

// Every conversion to an integer saturates and turns NaN into 0, as GPUs do. Without _sat, OpenCL
// leaves that open; libclc gives an undefined value there, and for NaN even with _sat.
#define VECTOR_ ""
#define VECTOR_2 "v2"
#define VECTOR_3 "v3"
#define VECTOR_4 "v4"
#define VECTOR_8 "v8"
#define VECTOR_16 "v16"

#define ROUNDED(width, to, from, suffix, rounded)                                                  \
    BUILTIN to##width convert_##to##width##suffix(from##width x)                                   \
    {                                                                                              \
        return saturate_##to##_##from##width(rounded);                                             \
    }                                                                                              \
    BUILTIN to##width convert_##to##width##_sat##suffix(from##width x)                             \
    {                                                                                              \
        return saturate_##to##_##from##width(rounded);                                             \
    }

#define TO_INTEGER(width, to, sign, to_bits, from, from_bits)                                      \
    to##width saturate_##to##_##from##width(from##width) __asm__(                                  \
        "llvm.fpto" #sign "i.sat." VECTOR_##width "i" #to_bits "." VECTOR_##width "f" #from_bits); \
    ROUNDED(width, to, from, , x)                                                                  \
    ROUNDED(width, to, from, _rtz, x)                                                              \
    ROUNDED(width, to, from, _rte, __builtin_elementwise_roundeven(x))                             \
    ROUNDED(width, to, from, _rtp, __builtin_elementwise_ceil(x))                                  \
    ROUNDED(width, to, from, _rtn, __builtin_elementwise_floor(x))

#define TO_INTEGERS(from, from_bits)                                                               \
    EACH_WIDTH(TO_INTEGER, char, s, 8, from, from_bits)                                            \
    EACH_WIDTH(TO_INTEGER, uchar, u, 8, from, from_bits)                                           \
    EACH_WIDTH(TO_INTEGER, short, s, 16, from, from_bits)                                          \
    EACH_WIDTH(TO_INTEGER, ushort, u, 16, from, from_bits)                                         \
    EACH_WIDTH(TO_INTEGER, int, s, 32, from, from_bits)                                            \
    EACH_WIDTH(TO_INTEGER, uint, u, 32, from, from_bits)                                           \
    EACH_WIDTH(TO_INTEGER, long, s, 64, from, from_bits)                                           \
    EACH_WIDTH(TO_INTEGER, ulong, u, 64, from, from_bits)

TO_INTEGERS(half, 16)
TO_INTEGERS(float, 32)
TO_INTEGERS(double, 64)

#define EACH_ROUNDING(macro, ...)                                                                  \
    macro(, 0, __VA_ARGS__) macro(_rte, 0, __VA_ARGS__) macro(_rtp, 1, __VA_ARGS__)                \
    macro(_rtn, -1, __VA_ARGS__) macro(_rtz, TOWARD_ZERO, __VA_ARGS__)
#define TOWARD_ZERO 2

#define WIDENED(suffix, direction, width, to)                                                      \
    BUILTIN to##width convert_##to##width##suffix(half##width x) { return CAST(to, x); }
#define FROM_HALF(width, to) EACH_ROUNDING(WIDENED, width, to)

EACH_WIDTH(FROM_HALF, float)
EACH_WIDTH(FROM_HALF, double)

// A double holds exactly every value of every type that is within half's range.
SHARED half round_to_half(double x, int direction)
{
    half nearest = (half)x;
    bool is_negative = as_short(nearest) < 0;
    if (direction == TOWARD_ZERO)
        direction = is_negative ? 1 : -1;
    if (direction > 0 ? nearest < x : direction < 0 && nearest > x)
        return as_half((short)(as_short(nearest) + (is_negative ? -direction : direction)));
    return nearest;
}

#define NARROWED_VECTOR(width, from, suffix, direction)                                            \
    BUILTIN half##width convert_half##width##suffix(from##width x)                                 \
        BY_LANE(half, width, round_to_half(x[lane], direction))
#define NARROWED(suffix, direction, from)                                                          \
    BUILTIN half convert_half##suffix(from x) { return round_to_half(x, direction); }              \
    EACH_VECTOR(NARROWED_VECTOR, from, suffix, direction)
#define TO_HALF(from, unused) EACH_ROUNDING(NARROWED, from)

EACH_TYPE(TO_HALF, )
