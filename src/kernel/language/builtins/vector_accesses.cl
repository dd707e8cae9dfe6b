// The loads and stores that libclc makes in pieces. Here each is one access, as the other widths
// are: the counters would take every piece for a request that wastes most of its sectors.
#include "common.clh"

#define LOAD_THREE(space, type)                                                                    \
    BUILTIN type##3 vload3(size_t offset, const space type *pointer)                               \
    {                                                                                              \
        return *(const volatile space loose_##type##3 *)(pointer + 3 * offset);                    \
    }
#define MOVE_THREE(space, type)                                                                    \
    LOAD_THREE(space, type)                                                                        \
    BUILTIN void vstore3(type##3 x, size_t offset, space type *pointer)                            \
    {                                                                                              \
        *(volatile space loose_##type##3 *)(pointer + 3 * offset) = x;                             \
    }
#define THREES(type, unused)                                                                       \
    typedef type##3 __attribute__((aligned(sizeof(type)))) loose_##type##3;                        \
    LOAD_THREE(constant, type)                                                                     \
    MOVE_THREE(global, type) MOVE_THREE(local, type) MOVE_THREE(generic, type)

EACH_INTEGER(THREES, )
THREES(float, )
THREES(double, )

#define LOAD_HALVES(width, space)                                                                  \
    BUILTIN float##width vload_half##width(size_t offset, const space half *pointer)               \
    {                                                                                              \
        return CAST(float, vload##width(offset, pointer));                                         \
    }                                                                                              \
    BUILTIN float##width vloada_half##width(size_t offset, const space half *pointer)              \
    {                                                                                              \
        return CAST(float, ((const volatile space half##width *)pointer)[offset]);                 \
    }

EACH_VECTOR(LOAD_HALVES, constant)
EACH_VECTOR(LOAD_HALVES, global)
EACH_VECTOR(LOAD_HALVES, local)
EACH_VECTOR(LOAD_HALVES, generic)

// Its stores also round what is tiny to zero, even away from zero.
#define STORE_VECTOR(width, type, space, suffix)                                                   \
    BUILTIN void vstore_half##width##suffix(type##width x, size_t offset, space half *pointer)     \
    {                                                                                              \
        vstore##width(convert_half##width##suffix(x), offset, pointer);                            \
    }                                                                                              \
    BUILTIN void vstorea_half##width##suffix(type##width x, size_t offset, space half *pointer)    \
    {                                                                                              \
        ((volatile space half##width *)pointer)[offset] = convert_half##width##suffix(x);          \
    }
#define STORES(type, space, suffix)                                                                \
    BUILTIN void vstore_half##suffix(type x, size_t offset, space half *pointer)                   \
    {                                                                                              \
        pointer[offset] = convert_half##suffix(x);                                                 \
    }                                                                                              \
    EACH_VECTOR(STORE_VECTOR, type, space, suffix)
#define ROUNDINGS(type, space)                                                                     \
    STORES(type, space, ) STORES(type, space, _rte) STORES(type, space, _rtz)                      \
    STORES(type, space, _rtp) STORES(type, space, _rtn)
#define IN_SPACE(space) ROUNDINGS(float, space) ROUNDINGS(double, space)

IN_SPACE(global)
IN_SPACE(local)
IN_SPACE(generic)
