// Each work-item copies its share at once, and the wait is a barrier. So a kernel that touches
// either side before the wait has a race, as it would on a device.
#include "common.clh"

// Its neighbour's, or a kernel that touches only the element with its own id would have none.
HELPER uint first_of_share(void)
{
    uint neighbour = linear_local_id() ^ 1;
    return neighbour < group_items() ? neighbour : linear_local_id();
}

// Three elements are copied as four.
#define COPIED_
#define COPIED_2 2
#define COPIED_3 4
#define COPIED_4 4
#define COPIED_8 8
#define COPIED_16 16
#define JOIN(first, second) JOIN_NOW(first, second)
#define JOIN_NOW(first, second) first##second

#define COPY(type, copied, to_space, from_space, to_stride, from_stride)                           \
    BUILTIN event_t async_work_group_strided_copy(to_space type *to, const from_space type *from,  \
                                                  size_t count, size_t stride, event_t event)      \
    {                                                                                              \
        for (size_t index = first_of_share(); index < count; index += group_items())               \
            ((to_space copied *)to)[index * to_stride] =                                           \
                ((const from_space copied *)from)[index * from_stride];                            \
        return event;                                                                              \
    }                                                                                              \
    BUILTIN event_t async_work_group_copy(to_space type *to, const from_space type *from,          \
                                          size_t count, event_t event)                             \
    {                                                                                              \
        return async_work_group_strided_copy(to, from, count, 1, event);                           \
    }

#define FAMILY(width, type)                                                                        \
    COPY(type##width, JOIN(type, COPIED_##width), local, global, 1, stride)                        \
    COPY(type##width, JOIN(type, COPIED_##width), global, local, stride, 1)                        \
    BUILTIN void prefetch(const global type##width *pointer, size_t count) {}

EACH_TYPE(IN_EACH_WIDTH, FAMILY)

BUILTIN void wait_group_events(int count, event_t *events)
{
    __hetscope_barrier(SCOPE_GROUP, CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
