// cl_amd_media_ops and cl_amd_media_ops2, but for amd_qsad and amd_mqsad.
#include "common.clh"

BUILTIN uint amd_bitalign(uint high, uint low, uint shift)
{
    return ((ulong)high << 32 | low) >> (shift & 31);
}

BUILTIN uint amd_bytealign(uint high, uint low, uint shift)
{
    return amd_bitalign(high, low, shift * 8);
}

BUILTIN uint amd_bfm(uint count, uint offset) { return ((1U << count) - 1) << offset; }

#define EXTRACT(type)                                                                              \
    BUILTIN type amd_bfe(type x, uint offset, uint count)                                          \
    {                                                                                              \
        offset &= 31, count &= 31;                                                                 \
        if (offset + count >= 32)                                                                  \
            return x >> offset;                                                                    \
        return count ? (type)((uint)x << (32 - offset - count)) >> (32 - count) : 0;               \
    }

EXTRACT(int)
EXTRACT(uint)

BUILTIN uint amd_lerp(uint x, uint y, uint round_up)
{
    uchar4 first = as_uchar4(x), second = as_uchar4(y);
    return as_uint(as_uchar4(round_up << 7) ? rhadd(first, second) : hadd(first, second));
}

BUILTIN uint amd_sad(uint x, uint y, uint sum)
{
    uchar4 distances = abs_diff(as_uchar4(x), as_uchar4(y));
    return sum + distances.s0 + distances.s1 + distances.s2 + distances.s3;
}

BUILTIN uint amd_sadhi(uint x, uint y, uint sum) { return sum + (amd_sad(x, y, 0U) << 16); }
BUILTIN uint amd_sadd(uint x, uint y, uint sum) { return sum + abs_diff(x, y); }

BUILTIN uint amd_sadw(uint x, uint y, uint sum)
{
    ushort2 distances = abs_diff(as_ushort2(x), as_ushort2(y));
    return sum + distances.s0 + distances.s1;
}

// Leaves out the bytes that are 0 in `y`.
BUILTIN uint amd_msad(uint x, uint y, uint sum)
{
    return amd_sad(x & as_uint(as_uchar4(y) != (uchar)0), y, sum);
}

BUILTIN uint amd_sad4(uint4 x, uint4 y, uint sum)
{
    return amd_sad(x.s0, y.s0, amd_sad(x.s1, y.s1, amd_sad(x.s2, y.s2, amd_sad(x.s3, y.s3, sum))));
}

BUILTIN uint amd_pack(float4 x) { return as_uint(convert_uchar4_sat_rte(x)); }

#define OF_THREE(width, type)                                                                      \
    BUILTIN type##width amd_min3(type##width x, type##width y, type##width z)                      \
    {                                                                                              \
        return min(min(x, y), z);                                                                  \
    }                                                                                              \
    BUILTIN type##width amd_max3(type##width x, type##width y, type##width z)                      \
    {                                                                                              \
        return max(max(x, y), z);                                                                  \
    }                                                                                              \
    BUILTIN type##width amd_median3(type##width x, type##width y, type##width z)                   \
    {                                                                                              \
        return max(min(x, y), min(max(x, y), z));                                                  \
    }

EACH_WIDTH(OF_THREE, int)
EACH_WIDTH(OF_THREE, uint)
EACH_WIDTH(OF_THREE, float)

#define UNPACK(width, byte)                                                                        \
    BUILTIN float##width amd_unpack##byte(uint##width x)                                           \
    {                                                                                              \
        return convert_float##width(x >> 8 * byte & 255);                                          \
    }

EACH_WIDTH(UNPACK, 0)
EACH_WIDTH(UNPACK, 1)
EACH_WIDTH(UNPACK, 2)
EACH_WIDTH(UNPACK, 3)

#define LANEWISE(width, type, name)                                                                \
    BUILTIN type##width name(type##width x, uint##width y, uint##width z)                          \
        BY_LANE(type, width, name(x[lane], y[lane], z[lane]))

#define VECTORS(width, type)                                                                       \
    LANEWISE(width, type, amd_bitalign) LANEWISE(width, type, amd_bytealign)                       \
    LANEWISE(width, type, amd_bfe) LANEWISE(width, int, amd_bfe) LANEWISE(width, type, amd_lerp)   \
    LANEWISE(width, type, amd_sad) LANEWISE(width, type, amd_sadhi)                                \
    LANEWISE(width, type, amd_sadd) LANEWISE(width, type, amd_sadw)                                \
    LANEWISE(width, type, amd_msad)                                                                \
    BUILTIN type##width amd_bfm(type##width count, type##width offset)                             \
        BY_LANE(type, width, amd_bfm(count[lane], offset[lane]))

EACH_VECTOR(VECTORS, uint)
