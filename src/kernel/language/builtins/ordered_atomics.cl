// The atomic functions of OpenCL 2.0 and of cl_ext_float_atomics. Each keeps its memory order, and
// reaches the whole device whatever its scope.
#include "common.clh"

#define OBJECT(space, type) volatile space atomic_##type *object
#define PLAIN(space, type) ((volatile space type *)object)

// The three ways to call one. Its body sees `order`.
#define FORMS(result, name, parameters, arguments, ...)                                            \
    HELPER result ordered_##name(LIST parameters, memory_order order) { __VA_ARGS__; }             \
    BUILTIN result name(LIST parameters)                                                           \
    {                                                                                              \
        return ordered_##name(LIST arguments, memory_order_seq_cst);                               \
    }                                                                                              \
    BUILTIN __attribute__((noinline)) result name##_explicit(LIST parameters, memory_order order)  \
    {                                                                                              \
        return ordered_##name(LIST arguments, order);                                              \
    }                                                                                              \
    BUILTIN result name##_explicit(LIST parameters, memory_order order, memory_scope scope)        \
    {                                                                                              \
        return name##_explicit(LIST arguments, order);                                             \
    }
#define LIST(...) __VA_ARGS__

#define FETCH(space, type, operand, operation)                                                     \
    FORMS(type, atomic_fetch_##operation, (OBJECT(space, type), operand value), (object, value),   \
          return __atomic_fetch_##operation(PLAIN(space, type), value, order))

#define TRY(success, failure)                                                                      \
    __atomic_compare_exchange_n(object, &found, value, false, __ATOMIC_##success,                  \
                                __ATOMIC_##failure)

// Gives what it found. A failure is ordered as strongly as `order` allows.
#define SWAP_IF(space, bits)                                                                       \
    SHARED bits swap_if(volatile space bits *object, bits found, bits value, memory_order order)   \
    {                                                                                              \
        order == memory_order_relaxed   ? TRY(RELAXED, RELAXED)                                    \
        : order == memory_order_acquire ? TRY(ACQUIRE, ACQUIRE)                                    \
        : order == memory_order_release ? TRY(RELEASE, RELAXED)                                    \
        : order == memory_order_acq_rel ? TRY(ACQ_REL, ACQUIRE)                                    \
                                        : TRY(SEQ_CST, SEQ_CST);                                   \
        return found;                                                                              \
    }

#define COMPARE(name, space, expected_space, type, bits)                                           \
    BUILTIN bool name##_explicit(OBJECT(space, type), expected_space type *expected, type value,   \
                                 memory_order success, memory_order failure)                       \
    {                                                                                              \
        bits wanted = AS(bits, *expected);                                                         \
        bits found = swap_if(PLAIN(space, bits), wanted, AS(bits, value), success);                \
        if (found != wanted)                                                                       \
            *expected = AS(type, found);                                                           \
        return found == wanted;                                                                    \
    }                                                                                              \
    BUILTIN bool name##_explicit(OBJECT(space, type), expected_space type *expected, type value,   \
                                 memory_order success, memory_order failure, memory_scope scope)   \
    {                                                                                              \
        return name##_explicit(object, expected, value, success, failure);                         \
    }                                                                                              \
    BUILTIN bool name(OBJECT(space, type), expected_space type *expected, type value)              \
    {                                                                                              \
        return name##_explicit(object, expected, value, memory_order_seq_cst,                      \
                               memory_order_seq_cst);                                              \
    }

#define COMPARISONS(space, expected_space, type, bits)                                             \
    COMPARE(atomic_compare_exchange_strong, space, expected_space, type, bits)                     \
    COMPARE(atomic_compare_exchange_weak, space, expected_space, type, bits)
#define COMPARISONS_IN_generic(...) COMPARISONS(generic, generic, __VA_ARGS__)
#define COMPARISONS_IN_global(...) COMPARISONS_IN_NAMED(global, __VA_ARGS__)
#define COMPARISONS_IN_local(...) COMPARISONS_IN_NAMED(local, __VA_ARGS__)
#define COMPARISONS_IN_NAMED(space, ...)                                                           \
    COMPARISONS(space, global, __VA_ARGS__)                                                        \
    COMPARISONS(space, local, __VA_ARGS__)                                                         \
    COMPARISONS(space, generic, __VA_ARGS__)

#define ANY_TYPE(space, type, bits)                                                                \
    BUILTIN void atomic_init(OBJECT(space, type), type value) { *PLAIN(space, type) = value; }     \
    FORMS(type, atomic_load, (OBJECT(space, type)), (object),                                      \
          return AS(type, __atomic_load_n(PLAIN(space, bits), order)))                             \
    FORMS(void, atomic_store, (OBJECT(space, type), type value), (object, value),                  \
          __atomic_store_n(PLAIN(space, bits), AS(bits, value), order))                            \
    FORMS(type, atomic_exchange, (OBJECT(space, type), type value), (object, value),               \
          return AS(type, __atomic_exchange_n(PLAIN(space, bits), AS(bits, value), order)))        \
    COMPARISONS_IN_##space(type, bits)                                                             \
    FETCH(space, type, type, add) FETCH(space, type, type, sub)                                    \
    FETCH(space, type, type, min) FETCH(space, type, type, max)

#define INTEGER(space, type, bits)                                                                 \
    ANY_TYPE(space, type, bits)                                                                    \
    FETCH(space, type, type, and) FETCH(space, type, type, or) FETCH(space, type, type, xor)

// For atomic_intptr_t and atomic_uintptr_t.
#define MIXED_SIGNS(space, type, operand)                                                          \
    FETCH(space, type, operand, and) FETCH(space, type, operand, or)                               \
    FETCH(space, type, operand, xor) FETCH(space, type, operand, min)                              \
    FETCH(space, type, operand, max) FETCH(space, type, operand, add)                              \
    FETCH(space, type, operand, sub)

#define IN_SPACE(space)                                                                            \
    SWAP_IF(space, uint)                                                                           \
    SWAP_IF(space, ulong)                                                                          \
    INTEGER(space, int, uint)                                                                      \
    INTEGER(space, uint, uint)                                                                     \
    INTEGER(space, long, ulong)                                                                    \
    INTEGER(space, ulong, ulong)                                                                   \
    ANY_TYPE(space, float, uint)                                                                   \
    ANY_TYPE(space, double, ulong)                                                                 \
    MIXED_SIGNS(space, ulong, long)                                                                \
    MIXED_SIGNS(space, long, ulong)                                                                \
    FORMS(bool, atomic_flag_test_and_set, (OBJECT(space, flag)), (object),                         \
          return __atomic_exchange_n(PLAIN(space, int), 1, order))                                 \
    FORMS(void, atomic_flag_clear, (OBJECT(space, flag)), (object),                                \
          __atomic_store_n(PLAIN(space, int), 0, order))

IN_SPACE(generic)
IN_SPACE(global)
IN_SPACE(local)
