// Functions that libclc gets wrong for some arguments.
#include "common.clh"

// Its tgamma is exp(lgamma(x)), which loses many digits.
BUILTIN double tgamma(double x) { return __hetscope_gamma(x); }
BUILTIN float tgamma(float x) { return __hetscope_gamma(x); }

#define GAMMA(width, type)                                                                         \
    BUILTIN type##width tgamma(type##width x) BY_LANE(type, width, tgamma(x[lane]))

EACH_VECTOR(GAMMA, float)
EACH_VECTOR(GAMMA, double)

// For float, its remquo takes denormals for zero, and its lgamma of minus infinity is negative.
DEFINE_CASTS(double, float)
DEFINE_CASTS(float, double)

#define THROUGH_DOUBLE(width, space)                                                               \
    BUILTIN float##width remquo(float##width x, float##width y, space int##width *quotient)        \
    {                                                                                              \
        return CAST(float, remquo(CAST(double, x), CAST(double, y), (int##width *)quotient));      \
    }                                                                                              \
    BUILTIN float##width lgamma_r(float##width x, space int##width *sign)                          \
    {                                                                                              \
        return CAST(float, lgamma_r(CAST(double, x), (int##width *)sign));                         \
    }
#define FAMILY(width, type)                                                                        \
    THROUGH_DOUBLE(width, global) THROUGH_DOUBLE(width, local) THROUGH_DOUBLE(width, generic)      \
    BUILTIN type##width lgamma(type##width x) { return CAST(type, lgamma(CAST(double, x))); }

EACH_WIDTH(FAMILY, float)
