// The work-group and sub-group functions that every member must call, Intel's among them.
#include "teams.clh"

BUILTIN uint get_max_sub_group_size(void) { return largest_sub_group(); }
BUILTIN uint get_sub_group_size(void) { return team_in(SCOPE_SUB_GROUP).size; }
BUILTIN uint get_sub_group_id(void) { return linear_local_id() / largest_sub_group(); }
BUILTIN uint get_sub_group_local_id(void) { return own_lane(); }
BUILTIN uint get_num_sub_groups(void) { return (group_items() - 1) / largest_sub_group() + 1; }

BUILTIN uint get_enqueued_num_sub_groups(void)
{
    uint items = 1;
    for (uint dimension = 0; dimension < 3; dimension++)
        items *= __hetscope_fact(FACT_ENQUEUED_LOCAL_SIZE, dimension);
    return (items - 1) / largest_sub_group() + 1;
}

// What `member` offered. Where there is no such member, OpenCL leaves the result open.
SHARED ulong exchange(uint scope, ulong offer, size_t member)
{
    struct team team = team_in(scope);
    __hetscope_slot_write(linear_local_id(), offer);
    __hetscope_barrier(scope, 0);
    ulong taken = member < team.size ? __hetscope_slot_read(team.first + member) : offer;
    __hetscope_barrier(scope, 0);
    return taken;
}

// The first member puts each one's result in its slot, so the work grows only with the team's size.
#define GATHERING(type, operation, identity)                                                       \
    SHARED type gather_##operation(uint scope, type offer, enum reach reach)                       \
    {                                                                                              \
        struct team team = team_in(scope);                                                         \
        __hetscope_slot_write(linear_local_id(), to_slot(offer));                                  \
        __hetscope_barrier(scope, 0);                                                              \
        uint end = linear_local_id() == team.first ? team.first + team.size : 0;                   \
        type total = identity;                                                                     \
        for (uint member = team.first; member < end; member++) {                                   \
            type before = total, next = type##_in_slot(__hetscope_slot_read(member));              \
            total = member == team.first ? next : COMBINE_##operation(total, next);                \
            __hetscope_slot_write(member, to_slot(reach == EXCLUSIVE ? before : total));           \
        }                                                                                          \
        for (uint member = team.first; member < end && reach == WHOLE; member++)                   \
            __hetscope_slot_write(member, to_slot(total));                                         \
        __hetscope_barrier(scope, 0);                                                              \
        return type##_in_slot(__hetscope_slot_read(linear_local_id()));                            \
    }                                                                                              \
    GATHERINGS_OF(work_group, SCOPE_GROUP, type, operation)                                        \
    GATHERINGS_OF(sub_group, SCOPE_SUB_GROUP, type, operation)                                     \
    GATHERINGS_OF(intel_sub_group, SCOPE_SUB_GROUP, type, operation)

#define GATHERINGS_OF(prefix, scope, type, operation)                                              \
    BUILTIN type prefix##_reduce_##operation(type x)                                               \
    {                                                                                              \
        return gather_##operation(scope, x, WHOLE);                                                \
    }                                                                                              \
    BUILTIN type prefix##_scan_inclusive_##operation(type x)                                       \
    {                                                                                              \
        return gather_##operation(scope, x, INCLUSIVE);                                            \
    }                                                                                              \
    BUILTIN type prefix##_scan_exclusive_##operation(type x)                                       \
    {                                                                                              \
        return gather_##operation(scope, x, EXCLUSIVE);                                            \
    }

#define SCALARS(type, highest, lowest, unused)                                                     \
    GATHERING(type, add, 0)                                                                        \
    GATHERING(type, min, highest)                                                                  \
    GATHERING(type, max, lowest)                                                                   \
    BUILTIN type sub_group_broadcast(type x, uint lane)                                            \
    {                                                                                              \
        return type##_in_slot(exchange(SCOPE_SUB_GROUP, to_slot(x), lane));                        \
    }                                                                                              \
    BUILTIN type work_group_broadcast(type x, size_t id)                                           \
    {                                                                                              \
        return type##_in_slot(exchange(SCOPE_GROUP, to_slot(x), id));                              \
    }                                                                                              \
    BUILTIN type work_group_broadcast(type x, size_t id_x, size_t id_y)                            \
    {                                                                                              \
        return work_group_broadcast(x, id_y * get_local_size(0) + id_x);                           \
    }                                                                                              \
    BUILTIN type work_group_broadcast(type x, size_t id_x, size_t id_y, size_t id_z)               \
    {                                                                                              \
        return work_group_broadcast(x, id_x, id_z * get_local_size(1) + id_y);                     \
    }

EACH_RANGE(SCALARS, )

BUILTIN int work_group_all(int holds) { return work_group_reduce_min(holds != 0); }
BUILTIN int work_group_any(int holds) { return work_group_reduce_max(holds != 0); }
BUILTIN int sub_group_all(int holds) { return sub_group_reduce_min(holds != 0); }
BUILTIN int sub_group_any(int holds) { return sub_group_reduce_max(holds != 0); }

#define BROADCAST(width, type)                                                                     \
    BUILTIN type##width sub_group_broadcast(type##width x, uint source)                            \
        BY_LANE(type, width, sub_group_broadcast(x[lane], source))

EACH_TYPE(IN_EACH_VECTOR, BROADCAST)

#define INTEL_SHUFFLES(type)                                                                       \
    BUILTIN type intel_sub_group_broadcast(type x, uint id) { return sub_group_broadcast(x, id); } \
    BUILTIN type intel_sub_group_shuffle(type x, uint id) { return sub_group_broadcast(x, id); }   \
    BUILTIN type intel_sub_group_shuffle_xor(type x, uint mask)                                    \
    {                                                                                              \
        return sub_group_broadcast(x, own_lane() ^ mask);                                          \
    }                                                                                              \
    BUILTIN type intel_sub_group_shuffle_down(type current, type next, uint distance)              \
    {                                                                                              \
        uint lane = own_lane() + distance;                                                         \
        type near = sub_group_broadcast(current, lane);                                            \
        type far = sub_group_broadcast(next, lane - largest_sub_group());                          \
        return lane < largest_sub_group() ? near : far;                                            \
    }                                                                                              \
    BUILTIN type intel_sub_group_shuffle_up(type previous, type current, uint distance)            \
    {                                                                                              \
        return intel_sub_group_shuffle_down(previous, current, largest_sub_group() - distance);    \
    }
#define INTEL_FAMILY(width, type) INTEL_SHUFFLES(type##width)

EACH_TYPE(IN_EACH_WIDTH, INTEL_FAMILY)

#define INTEL_BLOCK(width, suffix, type)                                                           \
    BUILTIN type##width intel_sub_group_block_read##suffix##width(const global type *block)        \
        BY_LANE(type, width, block[own_lane() + lane * largest_sub_group()])                       \
    BUILTIN void intel_sub_group_block_write##suffix##width(global type *block, type##width x)     \
    {                                                                                              \
        for (int lane = 0; lane < width; lane++)                                                   \
            block[own_lane() + lane * largest_sub_group()] = x[lane];                              \
    }
#define INTEL_BLOCKS(suffix, type)                                                                 \
    BUILTIN type intel_sub_group_block_read##suffix(const global type *block)                      \
    {                                                                                              \
        return block[own_lane()];                                                                  \
    }                                                                                              \
    BUILTIN void intel_sub_group_block_write##suffix(global type *block, type x)                   \
    {                                                                                              \
        block[own_lane()] = x;                                                                     \
    }                                                                                              \
    INTEL_BLOCK(2, suffix, type) INTEL_BLOCK(4, suffix, type) INTEL_BLOCK(8, suffix, type)

INTEL_BLOCKS(, uint)
INTEL_BLOCKS(_ui, uint)
INTEL_BLOCKS(_us, ushort)
INTEL_BLOCKS(_uc, uchar)
INTEL_BLOCKS(_ul, ulong)
