// The atomic functions of OpenCL 1.x. They order no other access.
#include "common.clh"

#define FETCH(name, operation, space, type)                                                        \
    BUILTIN type name(volatile space type *pointer, type value)                                    \
    {                                                                                              \
        return __atomic_##operation(pointer, value, __ATOMIC_RELAXED);                             \
    }

#define FAMILY(prefix, space, type)                                                                \
    FETCH(prefix##_add, fetch_add, space, type)                                                    \
    FETCH(prefix##_sub, fetch_sub, space, type)                                                    \
    FETCH(prefix##_min, fetch_min, space, type)                                                    \
    FETCH(prefix##_max, fetch_max, space, type)                                                    \
    FETCH(prefix##_and, fetch_and, space, type)                                                    \
    FETCH(prefix##_or, fetch_or, space, type)                                                      \
    FETCH(prefix##_xor, fetch_xor, space, type)                                                    \
    FETCH(prefix##_xchg, exchange_n, space, type)                                                  \
    BUILTIN type prefix##_inc(volatile space type *pointer) { return prefix##_add(pointer, 1); }   \
    BUILTIN type prefix##_dec(volatile space type *pointer) { return prefix##_sub(pointer, 1); }   \
    BUILTIN type prefix##_cmpxchg(volatile space type *pointer, type expected, type value)         \
    {                                                                                              \
        __atomic_compare_exchange_n(pointer, &expected, value, false, __ATOMIC_RELAXED,            \
                                    __ATOMIC_RELAXED);                                             \
        return expected;                                                                           \
    }

#define IN_SPACE(space)                                                                            \
    FAMILY(atomic, space, int)                                                                     \
    FAMILY(atomic, space, uint)                                                                    \
    FAMILY(atom, space, int)                                                                       \
    FAMILY(atom, space, uint)                                                                      \
    FAMILY(atom, space, long)                                                                      \
    FAMILY(atom, space, ulong)                                                                     \
    BUILTIN float atomic_xchg(volatile space float *pointer, float value)                          \
    {                                                                                              \
        return as_float(atomic_xchg((volatile space int *)pointer, as_int(value)));                \
    }

IN_SPACE(global)
IN_SPACE(local)
IN_SPACE(generic)
