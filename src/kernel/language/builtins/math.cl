// Mathematics that LLVM has an intrinsic for, which becomes an instruction or a call of the C
// library. That is quicker than libclc's routine, both to compile and to run, and keeps denormals.
#include "common.clh"

#define UNARY(type, name, builtin)                                                                 \
    BUILTIN type name(type x) { return __builtin_elementwise_##builtin(x); }
#define BINARY(type, name, builtin)                                                                \
    BUILTIN type name(type x, type y) { return __builtin_elementwise_##builtin(x, y); }

#define COMMON(type)                                                                               \
    UNARY(type, sqrt, sqrt) UNARY(type, fabs, abs)                                                 \
    UNARY(type, floor, floor) UNARY(type, ceil, ceil) UNARY(type, trunc, trunc)                    \
    UNARY(type, rint, roundeven) UNARY(type, round, round)                                         \
    UNARY(type, sin, sin) UNARY(type, cos, cos) UNARY(type, tan, tan)                              \
    UNARY(type, exp, exp) UNARY(type, exp2, exp2)                                                  \
    UNARY(type, log, log) UNARY(type, log2, log2) UNARY(type, log10, log10)                        \
    BINARY(type, pow, pow) BINARY(type, copysign, copysign)                                        \
    BINARY(type, fmin, min) BINARY(type, fmax, max)                                                \
    BUILTIN type mad(type x, type y, type z) { _Pragma("OPENCL FP_CONTRACT ON") return x * y + z; }
#define FAMILY(width, type) COMMON(type##width)

EACH_REAL(IN_EACH_WIDTH, FAMILY)

#define FULL_PRECISION(width, type)                                                                \
    BUILTIN type##width fma(type##width x, type##width y, type##width z)                           \
    {                                                                                              \
        return __builtin_elementwise_fma(x, y, z);                                                 \
    }                                                                                              \
    BUILTIN type##width rsqrt(type##width x) { return 1 / sqrt(x); }

EACH_WIDTH(FULL_PRECISION, float)
EACH_WIDTH(FULL_PRECISION, double)

#define WITH_SCALAR(width, type)                                                                   \
    BUILTIN type##width fmin(type##width x, type y) { return fmin(x, (type##width)y); }            \
    BUILTIN type##width fmax(type##width x, type y) { return fmax(x, (type##width)y); }

EACH_REAL(IN_EACH_VECTOR, WITH_SCALAR)

#define LOOSE(prefix, type)                                                                        \
    BUILTIN type prefix##_sin(type x) { return sin(x); }                                           \
    BUILTIN type prefix##_cos(type x) { return cos(x); }                                           \
    BUILTIN type prefix##_tan(type x) { return tan(x); }                                           \
    BUILTIN type prefix##_exp(type x) { return exp(x); }                                           \
    BUILTIN type prefix##_exp2(type x) { return exp2(x); }                                         \
    BUILTIN type prefix##_exp10(type x) { return pow((type)10, x); }                               \
    BUILTIN type prefix##_log(type x) { return log(x); }                                           \
    BUILTIN type prefix##_log2(type x) { return log2(x); }                                         \
    BUILTIN type prefix##_log10(type x) { return log10(x); }                                       \
    BUILTIN type prefix##_sqrt(type x) { return sqrt(x); }                                         \
    BUILTIN type prefix##_rsqrt(type x) { return rsqrt(x); }                                       \
    BUILTIN type prefix##_recip(type x) { return 1 / x; }                                          \
    BUILTIN type prefix##_divide(type x, type y) { return x / y; }                                 \
    BUILTIN type prefix##_powr(type x, type y) { return powr(x, y); }
#define LOOSE_FAMILY(width, type) LOOSE(native, type##width) LOOSE(half, type##width)

EACH_WIDTH(LOOSE_FAMILY, float)

BUILTIN float fmod(float x, float y) { return __builtin_fmodf(x, y); }
BUILTIN double fmod(double x, double y) { return __builtin_fmod(x, y); }
BUILTIN float ldexp(float x, int exponent) { return __builtin_ldexpf(x, exponent); }
BUILTIN double ldexp(double x, int exponent) { return __builtin_ldexp(x, exponent); }

#define LANEWISE(width, type)                                                                      \
    BUILTIN type##width fmod(type##width x, type##width y)                                         \
        BY_LANE(type, width, fmod(x[lane], y[lane]))                                               \
    BUILTIN type##width ldexp(type##width x, int##width exponent)                                  \
        BY_LANE(type, width, ldexp(x[lane], exponent[lane]))                                       \
    BUILTIN type##width ldexp(type##width x, int n) { return ldexp(x, (int##width)n); }

EACH_VECTOR(LANEWISE, float)
EACH_VECTOR(LANEWISE, double)

// pow, but undefined where exp(y * log(x)) is.
#define DERIVED(width, type)                                                                       \
    BUILTIN type##width powr(type##width x, type##width y)                                         \
    {                                                                                              \
        __auto_type is_undefined = !(x >= 0) | (y != y) | ((x == 1) & (fabs(y) == INFINITY)) |     \
                                   ((y == 0) & ((x == 0) | (x == INFINITY)));                      \
        return is_undefined ? (type##width)NAN : pow(fabs(x), y);                                  \
    }

EACH_WIDTH(DERIVED, float)
EACH_WIDTH(DERIVED, double)

#define SMOOTHSTEP(width, type)                                                                    \
    BUILTIN type##width smoothstep(type##width low, type##width high, type##width x)               \
    {                                                                                              \
        type##width share = fmin(fmax((x - low) / (high - low), (type)0), (type)1);                \
        return share * share * ((type)3 - (type)2 * share);                                        \
    }
#define SMOOTHSTEP_WITH_SCALARS(width, type)                                                       \
    BUILTIN type##width smoothstep(type low, type high, type##width x)                             \
    {                                                                                              \
        return smoothstep((type##width)low, (type##width)high, x);                                 \
    }

EACH_REAL(IN_EACH_WIDTH, SMOOTHSTEP)
EACH_REAL(IN_EACH_VECTOR, SMOOTHSTEP_WITH_SCALARS)
