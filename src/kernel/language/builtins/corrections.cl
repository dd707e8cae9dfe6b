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

// It rounds what is tiny to zero, even away from zero.
#define STORE_VECTOR(width, type, space, suffix)                                                   \
    BUILTIN void vstore_half##width##suffix(type##width x, size_t offset, space half *pointer)     \
    {                                                                                              \
        vstore##width(convert_half##width##suffix(x), offset, pointer);                            \
    }                                                                                              \
    BUILTIN void vstorea_half##width##suffix(type##width x, size_t offset, space half *pointer)    \
    {                                                                                              \
        vstore_half##width##suffix(x, 0, pointer + offset * vec_step(x));                          \
    }
#define STORES(type, space, suffix)                                                                \
    BUILTIN void vstore_half##suffix(type x, size_t offset, space half *pointer)                   \
    {                                                                                              \
        pointer[offset] = convert_half##suffix(x);                                                 \
    }                                                                                              \
    EACH_VECTOR(STORE_VECTOR, type, space, suffix)
#define IN_SPACE(space)                                                                            \
    STORES(float, space, _rtp) STORES(float, space, _rtn)                                          \
    STORES(double, space, _rtp) STORES(double, space, _rtn)

IN_SPACE(global)
IN_SPACE(local)
IN_SPACE(generic)
