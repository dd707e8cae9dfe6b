// Integer functions that libclc lacks, with cl_khr_extended_bit_ops and cl_khr_integer_dot_product.
#include "common.clh"

#define BIT_COUNT(type) (8 * (uint)sizeof(type))

HELPER ulong low_bits(uint count) { return count >= 64 ? ~0UL : (1UL << count) - 1; }

#define SCALARS(type, signed_type, unsigned_type)                                                  \
    BUILTIN type ctz(type x) { return x ? __builtin_ctzl(x) : BIT_COUNT(type); }                   \
    BUILTIN type bitfield_insert(type base, type field, uint offset, uint count)                   \
    {                                                                                              \
        ulong mask = low_bits(count) << offset;                                                    \
        return (base & ~mask) | ((ulong)field << offset & mask);                                   \
    }                                                                                              \
    BUILTIN unsigned_type bitfield_extract_unsigned(type base, uint offset, uint count)            \
    {                                                                                              \
        return (ulong)base >> offset & low_bits(count);                                            \
    }                                                                                              \
    BUILTIN signed_type bitfield_extract_signed(type base, uint offset, uint count)                \
    {                                                                                              \
        return count ? (long)((ulong)base << (64 - offset - count)) >> (64 - count) : 0;           \
    }

#define VECTORS(width, type, signed_type, unsigned_type)                                           \
    BUILTIN type##width ctz(type##width x) BY_LANE(type, width, ctz(x[lane]))                      \
    BUILTIN type##width bitfield_insert(type##width base, type##width field, uint offset,          \
                                        uint count)                                                \
        BY_LANE(type, width, bitfield_insert(base[lane], field[lane], offset, count))              \
    BUILTIN unsigned_type##width bitfield_extract_unsigned(type##width base, uint offset,          \
                                                           uint count)                             \
        BY_LANE(unsigned_type, width, bitfield_extract_unsigned(base[lane], offset, count))        \
    BUILTIN signed_type##width bitfield_extract_signed(type##width base, uint offset, uint count)  \
        BY_LANE(signed_type, width, bitfield_extract_signed(base[lane], offset, count))

#define BIT_FIELDS(signed_type, unsigned_type)                                                     \
    SCALARS(signed_type, signed_type, unsigned_type)                                               \
    SCALARS(unsigned_type, signed_type, unsigned_type)                                             \
    EACH_VECTOR(VECTORS, signed_type, signed_type, unsigned_type)                                  \
    EACH_VECTOR(VECTORS, unsigned_type, signed_type, unsigned_type)

BIT_FIELDS(char, uchar)
BIT_FIELDS(short, ushort)
BIT_FIELDS(int, uint)
BIT_FIELDS(long, ulong)

#define MULTIPLY_ADD(width, type)                                                                  \
    BUILTIN type##width mad_hi(type##width x, type##width y, type##width z)                        \
    {                                                                                              \
        return mul_hi(x, y) + z;                                                                   \
    }

EACH_INTEGER(IN_EACH_WIDTH, MULTIPLY_ADD)

#define REVERSE(type, unused)                                                                      \
    BUILTIN type bit_reverse(type x) { return __builtin_bitreverse64(x) >> (64 - BIT_COUNT(type)); }
#define REVERSE_VECTOR(width, type)                                                                \
    BUILTIN type##width bit_reverse(type##width x) { return __builtin_elementwise_bitreverse(x); }

EACH_INTEGER(REVERSE, )
EACH_INTEGER(IN_EACH_VECTOR, REVERSE_VECTOR)

#define DOT(result, first, second, signs)                                                          \
    BUILTIN result dot(first x, second y)                                                          \
    {                                                                                              \
        return x.s0 * y.s0 + x.s1 * y.s1 + x.s2 * y.s2 + x.s3 * y.s3;                              \
    }                                                                                              \
    BUILTIN result dot_acc_sat(first x, second y, result sum)                                      \
    {                                                                                              \
        return __builtin_elementwise_add_sat(dot(x, y), sum);                                      \
    }                                                                                              \
    BUILTIN result dot_4x8packed_##signs##_##result(uint x, uint y)                                \
    {                                                                                              \
        return dot(AS(first, x), AS(second, y));                                                   \
    }                                                                                              \
    BUILTIN result dot_acc_sat_4x8packed_##signs##_##result(uint x, uint y, result sum)            \
    {                                                                                              \
        return dot_acc_sat(AS(first, x), AS(second, y), sum);                                      \
    }

DOT(uint, uchar4, uchar4, uu)
DOT(int, char4, char4, ss)
DOT(int, uchar4, char4, us)
DOT(int, char4, uchar4, su)
