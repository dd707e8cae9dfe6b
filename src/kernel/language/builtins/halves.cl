// cl_khr_fp16: what math.cl and conversions.cl leave. Most is computed as float and rounded.
#include "common.clh"

#define WIDE(x) CAST(float, x)

#define UNARY(width, name)                                                                         \
    BUILTIN half##width name(half##width x) { return CAST(half, name(WIDE(x))); }
#define BINARY(width, name)                                                                        \
    BUILTIN half##width name(half##width x, half##width y)                                         \
    {                                                                                              \
        return CAST(half, name(WIDE(x), WIDE(y)));                                                 \
    }
#define TERNARY(width, name)                                                                       \
    BUILTIN half##width name(half##width x, half##width y, half##width z)                          \
    {                                                                                              \
        return CAST(half, name(WIDE(x), WIDE(y), WIDE(z)));                                        \
    }
#define WITH_INTEGER(width, name)                                                                  \
    BUILTIN half##width name(half##width x, int##width n) { return CAST(half, name(WIDE(x), n)); }

#define MATHEMATICS(width, unused)                                                                 \
    UNARY(width, acos) UNARY(width, acosh) UNARY(width, acospi) UNARY(width, asin)                 \
    UNARY(width, asinh) UNARY(width, asinpi) UNARY(width, atan) UNARY(width, atanh)                \
    UNARY(width, atanpi) UNARY(width, cbrt) UNARY(width, cosh) UNARY(width, cospi)                 \
    UNARY(width, erf) UNARY(width, erfc) UNARY(width, exp10) UNARY(width, expm1)                   \
    UNARY(width, lgamma) UNARY(width, log1p) UNARY(width, logb) UNARY(width, rsqrt)                \
    UNARY(width, sinh) UNARY(width, sinpi) UNARY(width, tanh) UNARY(width, tanpi)                  \
    UNARY(width, tgamma) UNARY(width, degrees) UNARY(width, radians) UNARY(width, sign)            \
    BINARY(width, atan2) BINARY(width, atan2pi) BINARY(width, fdim) BINARY(width, fmod)            \
    BINARY(width, hypot) BINARY(width, maxmag) BINARY(width, minmag) BINARY(width, powr)           \
    BINARY(width, remainder) BINARY(width, min) BINARY(width, max) BINARY(width, step)             \
    TERNARY(width, clamp) TERNARY(width, mix)                                                      \
    WITH_INTEGER(width, ldexp) WITH_INTEGER(width, pown) WITH_INTEGER(width, rootn)                \
    BUILTIN int##width ilogb(half##width x) { return ilogb(WIDE(x)); }                             \
    BUILTIN half##width nan(ushort##width code) { return (half)NAN; }                              \
    BUILTIN half##width fma(half##width x, half##width y, half##width z)                           \
    {                                                                                              \
        return CAST(half, CAST(double, x) * CAST(double, y) + CAST(double, z));                    \
    }

EACH_WIDTH(MATHEMATICS, )

BUILTIN half nextafter(half x, half y)
{
    if (x != x || y != y)
        return x + y;
    if (x == y)
        return y;
    if (x == 0)
        return copysign(as_half((short)1), y);
    return as_half((short)(as_short(x) + ((x < y) == (x > 0) ? 1 : -1)));
}

#define VECTOR_ONLY(width, type)                                                                   \
    BUILTIN type##width nextafter(type##width x, type##width y)                                    \
        BY_LANE(type, width, nextafter(x[lane], y[lane]))                                          \
    BUILTIN type##width ldexp(type##width x, int n) { return ldexp(x, (int##width)n); }            \
    BUILTIN type##width min(type##width x, type y) { return min(x, (type##width)y); }              \
    BUILTIN type##width max(type##width x, type y) { return max(x, (type##width)y); }              \
    BUILTIN type##width step(type edge, type##width x) { return step((type##width)edge, x); }      \
    BUILTIN type##width mix(type##width x, type##width y, type share)                              \
    {                                                                                              \
        return mix(x, y, (type##width)share);                                                      \
    }                                                                                              \
    BUILTIN type##width clamp(type##width x, type low, type high)                                  \
    {                                                                                              \
        return clamp(x, (type##width)low, (type##width)high);                                      \
    }

EACH_VECTOR(VECTOR_ONLY, half)

#define TWO_RESULTS(width, space)                                                                  \
    BUILTIN half##width modf(half##width x, space half##width *whole)                              \
    {                                                                                              \
        *whole = trunc(x);                                                                         \
        return copysign(fabs(x) == (half)INFINITY ? (half##width)0 : x - trunc(x), x);             \
    }                                                                                              \
    BUILTIN half##width fract(half##width x, space half##width *whole)                             \
    {                                                                                              \
        *whole = floor(x);                                                                         \
        half##width part = fmin(x - floor(x), 0x1.ffcp-1h);                                        \
        part = fabs(x) == (half)INFINITY || x == (half)0 ? copysign((half##width)0, x) : part;     \
        return x != x ? x : part;                                                                  \
    }                                                                                              \
    BUILTIN half##width sincos(half##width x, space half##width *cosine)                           \
    {                                                                                              \
        *cosine = cos(x);                                                                          \
        return sin(x);                                                                             \
    }                                                                                              \
    WITH_INTEGER_RESULT(width, space, frexp(half##width x, space int##width *out),                 \
                        frexp(WIDE(x), &second))                                                   \
    WITH_INTEGER_RESULT(width, space, lgamma_r(half##width x, space int##width *out),              \
                        lgamma_r(WIDE(x), &second))                                                \
    WITH_INTEGER_RESULT(width, space, remquo(half##width x, half##width y, space int##width *out), \
                        remquo(WIDE(x), WIDE(y), &second))
#define WITH_INTEGER_RESULT(width, space, head, wide_result)                                       \
    BUILTIN half##width head                                                                       \
    {                                                                                              \
        int##width second;                                                                         \
        float##width first = wide_result;                                                          \
        *out = second;                                                                             \
        return CAST(half, first);                                                                  \
    }

EACH_WIDTH(TWO_RESULTS, global)
EACH_WIDTH(TWO_RESULTS, local)
EACH_WIDTH(TWO_RESULTS, generic)

#define GEOMETRY(type)                                                                             \
    BUILTIN half dot(type x, type y) { return (half)dot(WIDE(x), WIDE(y)); }                       \
    BUILTIN half distance(type x, type y) { return (half)distance(WIDE(x), WIDE(y)); }             \
    BUILTIN half length(type x) { return (half)length(WIDE(x)); }                                  \
    BUILTIN type normalize(type x) { return CAST(half, normalize(WIDE(x))); }

GEOMETRY(half)
GEOMETRY(half2)
GEOMETRY(half3)
GEOMETRY(half4)
BINARY(3, cross)
BINARY(4, cross)

// C's operators give what these must: 1 for a scalar, and -1 in each element of a vector.
#define RELATIONS(width, truth)                                                                    \
    BUILTIN truth##width isequal(half##width x, half##width y) { return x == y; }                  \
    BUILTIN truth##width isnotequal(half##width x, half##width y) { return x != y; }               \
    BUILTIN truth##width isgreater(half##width x, half##width y) { return x > y; }                 \
    BUILTIN truth##width isgreaterequal(half##width x, half##width y) { return x >= y; }           \
    BUILTIN truth##width isless(half##width x, half##width y) { return x < y; }                    \
    BUILTIN truth##width islessequal(half##width x, half##width y) { return x <= y; }              \
    BUILTIN truth##width islessgreater(half##width x, half##width y) { return x < y || x > y; }    \
    BUILTIN truth##width isordered(half##width x, half##width y) { return x == x && y == y; }      \
    BUILTIN truth##width isunordered(half##width x, half##width y) { return x != x || y != y; }    \
    BUILTIN truth##width isnan(half##width x) { return x != x; }                                   \
    BUILTIN truth##width isinf(half##width x) { return fabs(x) == (half)INFINITY; }                \
    BUILTIN truth##width isfinite(half##width x) { return fabs(x) <= HALF_MAX; }                   \
    BUILTIN truth##width isnormal(half##width x) { return isfinite(x) && fabs(x) >= HALF_MIN; }    \
    BUILTIN truth##width signbit(half##width x) { return BITS(width, x) < (short)0; }              \
    BUILTIN half##width bitselect(half##width x, half##width y, half##width mask)                  \
    {                                                                                              \
        return AS(half##width, bitselect(BITS(width, x), BITS(width, y), BITS(width, mask)));      \
    }                                                                                              \
    BUILTIN half##width select(half##width x, half##width y, short##width mask)                    \
    {                                                                                              \
        return mask ? y : x;                                                                       \
    }                                                                                              \
    BUILTIN half##width select(half##width x, half##width y, ushort##width mask)                   \
    {                                                                                              \
        return BITS(width, mask) ? y : x;                                                          \
    }
#define BITS(width, x) AS(short##width, x)

RELATIONS(, int)
EACH_VECTOR(RELATIONS, short)

#define SHUFFLE(from, to)                                                                          \
    BUILTIN half##to shuffle(half##from x, ushort##to mask)                                        \
    {                                                                                              \
        return AS(half##to, shuffle(BITS(from, x), mask));                                         \
    }                                                                                              \
    BUILTIN half##to shuffle2(half##from x, half##from y, ushort##to mask)                         \
    {                                                                                              \
        return AS(half##to, shuffle2(BITS(from, x), BITS(from, y), mask));                         \
    }
#define SHUFFLES(from) SHUFFLE(from, 2) SHUFFLE(from, 4) SHUFFLE(from, 8) SHUFFLE(from, 16)

SHUFFLES(2)
SHUFFLES(4)
SHUFFLES(8)
SHUFFLES(16)

#define LOAD(width, space)                                                                         \
    BUILTIN half##width vload##width(size_t offset, const space half *pointer)                     \
    {                                                                                              \
        return AS(half##width, vload##width(offset, (const space short *)pointer));                \
    }
#define STORE(width, space)                                                                        \
    LOAD(width, space)                                                                             \
    BUILTIN void vstore##width(half##width x, size_t offset, space half *pointer)                  \
    {                                                                                              \
        vstore##width(BITS(width, x), offset, (space short *)pointer);                             \
    }

EACH_VECTOR(LOAD, constant)
EACH_VECTOR(STORE, global)
EACH_VECTOR(STORE, local)
EACH_VECTOR(STORE, generic)
