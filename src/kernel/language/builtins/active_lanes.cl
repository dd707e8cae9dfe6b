// The cl_khr_subgroup_* functions that only some of a sub-group's work-items need call.
#include "teams.clh"

HELPER uint first_member(void) { return linear_local_id() - own_lane(); }
HELPER uint lane_count(void) { return team_in(SCOPE_SUB_GROUP).size; }
HELPER bool is_active(uint lane) { return __hetscope_has_met(first_member() + lane); }
HELPER ulong offer_of(uint lane) { return __hetscope_slot_read(first_member() + lane); }

// The others' offers can be read from here until the next meeting.
HELPER void offer(ulong value)
{
    __hetscope_slot_write(linear_local_id(), value);
    __hetscope_meet();
}

SHARED ulong take(ulong value, uint lane)
{
    offer(value);
    ulong taken = lane < lane_count() && is_active(lane) ? offer_of(lane) : value;
    __hetscope_meet();
    return taken;
}

// Of the active lanes from `begin` up to `end`.
#define COMBINING(type, operation, identity)                                                       \
    SHARED type combine_##operation(type value, uint begin, uint end)                              \
    {                                                                                              \
        offer(to_slot(value));                                                                     \
        type total = identity;                                                                     \
        for (uint lane = begin; lane < end && lane < lane_count(); lane++)                         \
            if (is_active(lane))                                                                   \
                total = COMBINE_##operation(total, type##_in_slot(offer_of(lane)));                \
        __hetscope_meet();                                                                         \
        return total;                                                                              \
    }                                                                                              \
    COMBINATIONS(type, operation, combine_##operation, x)

#define COMBINATIONS(type, operation, combine, value)                                              \
    BUILTIN type sub_group_non_uniform_reduce_##operation(type x)                                  \
    {                                                                                              \
        return combine(value, 0, UINT_MAX);                                                        \
    }                                                                                              \
    BUILTIN type sub_group_non_uniform_scan_inclusive_##operation(type x)                          \
    {                                                                                              \
        return combine(value, 0, own_lane() + 1);                                                  \
    }                                                                                              \
    BUILTIN type sub_group_non_uniform_scan_exclusive_##operation(type x)                          \
    {                                                                                              \
        return combine(value, 0, own_lane());                                                      \
    }                                                                                              \
    BUILTIN type sub_group_clustered_reduce_##operation(type x, uint cluster)                      \
    {                                                                                              \
        return combine(value, own_lane() & -cluster, (own_lane() & -cluster) + cluster);           \
    }

#define FROM_LANE(type, name, lane, ...)                                                           \
    BUILTIN type sub_group_##name(type x, __VA_ARGS__)                                             \
    {                                                                                              \
        return type##_in_slot(take(to_slot(x), lane));                                             \
    }

#define ARITHMETIC(type, highest, lowest, unused)                                                  \
    COMBINING(type, add, 0) COMBINING(type, mul, 1)                                                \
    COMBINING(type, min, highest) COMBINING(type, max, lowest)                                     \
    FROM_LANE(type, non_uniform_broadcast, lane, uint lane)                                        \
    FROM_LANE(type, shuffle, lane, uint lane)                                                      \
    FROM_LANE(type, shuffle_xor, own_lane() ^ mask, uint mask)                                     \
    FROM_LANE(type, shuffle_up, own_lane() - distance, uint distance)                              \
    FROM_LANE(type, shuffle_down, own_lane() + distance, uint distance)                            \
    FROM_LANE(type, rotate, (own_lane() + distance) % largest_sub_group(), int distance)           \
    FROM_LANE(type, clustered_rotate,                                                              \
              (own_lane() & -cluster) + ((own_lane() + distance) & (cluster - 1)), int distance,   \
              uint cluster)
#define BITWISE(type, unused)                                                                      \
    COMBINING(type, and, -1) COMBINING(type, or, 0) COMBINING(type, xor, 0)

EACH_RANGE(ARITHMETIC, )
EACH_INTEGER(BITWISE, )

HELPER int combine_truths(int holds, uint begin, uint end)
{
    return combine_and(holds, begin, end) & 1;
}

COMBINATIONS(int, logical_and, combine_truths, x != 0)
COMBINATIONS(int, logical_or, combine_or, x != 0)
COMBINATIONS(int, logical_xor, combine_xor, x != 0)

BUILTIN int sub_group_non_uniform_all(int holds) { return combine_truths(holds != 0, 0, UINT_MAX); }
BUILTIN int sub_group_non_uniform_any(int holds) { return combine_or(holds != 0, 0, UINT_MAX); }

HELPER uint first_active_lane(void) { return combine_min(own_lane(), 0, UINT_MAX); }

BUILTIN int sub_group_elect(void) { return first_active_lane() == own_lane(); }

#define FROM_FIRST(type, unused)                                                                   \
    BUILTIN type sub_group_broadcast_first(type x)                                                 \
    {                                                                                              \
        return sub_group_shuffle(x, first_active_lane());                                          \
    }                                                                                              \
    BUILTIN int sub_group_non_uniform_all_equal(type x)                                            \
    {                                                                                              \
        return sub_group_non_uniform_all(x == sub_group_broadcast_first(x));                       \
    }
#define BROADCAST(width, type)                                                                     \
    BUILTIN type##width sub_group_non_uniform_broadcast(type##width x, uint source)                \
        BY_LANE(type, width, sub_group_shuffle(x[lane], source))

EACH_TYPE(FROM_FIRST, )
EACH_TYPE(IN_EACH_VECTOR, BROADCAST)

// A ballot has a bit for each of 128 lanes.
HELPER uint4 lanes_below(uint end)
{
    int4 counts = (int)end - (int4)(0, 32, 64, 96);
    return counts <= 0 ? 0 : counts >= 32 ? UINT_MAX : ((uint4)1 << as_uint4(counts)) - 1;
}

HELPER uint count_below(uint4 ballot, uint end)
{
    uint4 counts = popcount(ballot & lanes_below(end));
    return counts.s0 + counts.s1 + counts.s2 + counts.s3;
}

BUILTIN uint4 get_sub_group_lt_mask(void) { return lanes_below(own_lane()); }
BUILTIN uint4 get_sub_group_le_mask(void) { return lanes_below(own_lane() + 1); }

BUILTIN uint4 get_sub_group_eq_mask(void)
{
    return get_sub_group_le_mask() ^ get_sub_group_lt_mask();
}

BUILTIN uint4 get_sub_group_ge_mask(void)
{
    return lanes_below(lane_count()) ^ get_sub_group_lt_mask();
}

BUILTIN uint4 get_sub_group_gt_mask(void)
{
    return lanes_below(lane_count()) ^ get_sub_group_le_mask();
}

BUILTIN uint4 sub_group_ballot(int holds)
{
    ulong2 own = as_ulong2(holds ? get_sub_group_eq_mask() : 0);
    return as_uint4((ulong2)(combine_or(own.s0, 0, 64), combine_or(own.s1, 64, 128)));
}

BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint lane)
{
    return ballot[lane / 32 & 3] >> lane & 1;
}

BUILTIN int sub_group_inverse_ballot(uint4 ballot)
{
    return sub_group_ballot_bit_extract(ballot, own_lane());
}

BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) { return count_below(ballot, lane_count()); }

BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot)
{
    return count_below(ballot, own_lane());
}

BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot)
{
    return count_below(ballot, own_lane() + 1);
}

BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot)
{
    ulong2 bits = as_ulong2(ballot & lanes_below(lane_count()));
    return bits.s0 ? ctz(bits.s0) : 64 + ctz(bits.s1);
}

BUILTIN uint sub_group_ballot_find_msb(uint4 ballot)
{
    ulong2 bits = as_ulong2(ballot & lanes_below(lane_count()));
    return bits.s1 ? 127 - clz(bits.s1) : 63 - clz(bits.s0);
}
