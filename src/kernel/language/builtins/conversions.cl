// Conversions from reals to integers, to and from half, and from integers that a real cannot hold.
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

// From the nearest real and the sign of its error, to the one that lies in `direction`.
#define DIRECTED(type, bits)                                                                       \
    HELPER type directed(type nearest, int error, int direction)                                   \
    {                                                                                              \
        bool is_negative = AS(bits, nearest) < 0;                                                  \
        if (direction == TOWARD_ZERO)                                                              \
            direction = is_negative ? 1 : -1;                                                      \
        bits step = error * direction >= 0 ? 0 : is_negative ? -direction : direction;             \
        return AS(type, (bits)(AS(bits, nearest) + step));                                         \
    }

DIRECTED(half, short)
DIRECTED(float, int)
DIRECTED(double, long)

#define SIGN_OF_DIFFERENCE(x, y) (((x) > (y)) - ((x) < (y)))

// A double holds exactly every value of every type that is within half's range.
SHARED half round_to_half(double x, int direction)
{
    return directed((half)x, SIGN_OF_DIFFERENCE((double)(half)x, x), direction);
}

#define NARROWED_VECTOR(width, to, from, suffix, direction)                                        \
    BUILTIN to##width convert_##to##width##suffix(from##width x)                                   \
        BY_LANE(to, width, round_to_##to(x[lane], direction))
#define NARROWED(suffix, direction, to, from)                                                      \
    BUILTIN to convert_##to##suffix(from x) { return round_to_##to(x, direction); }                \
    EACH_VECTOR(NARROWED_VECTOR, to, from, suffix, direction)
#define TO_HALF(from, unused) EACH_ROUNDING(NARROWED, half, from)

EACH_TYPE(TO_HALF, )

// libclc rounds the largest integers up, whatever the direction.
#define FROM_INTEGER(to, from, beyond)                                                             \
    SHARED to round_to_##to(from x, int direction)                                                 \
    {                                                                                              \
        to nearest = x;                                                                            \
        int error = nearest >= beyond ? 1 : SIGN_OF_DIFFERENCE((from)nearest, x);                  \
        return directed(nearest, error, direction);                                                \
    }                                                                                              \
    NARROWED(_rtp, 1, to, from) NARROWED(_rtn, -1, to, from) NARROWED(_rtz, TOWARD_ZERO, to, from)

FROM_INTEGER(float, int, 0x1p31f)
FROM_INTEGER(float, uint, 0x1p32f)
FROM_INTEGER(float, long, 0x1p63f)
FROM_INTEGER(float, ulong, 0x1p64f)
FROM_INTEGER(double, long, 0x1p63)
FROM_INTEGER(double, ulong, 0x1p64)
