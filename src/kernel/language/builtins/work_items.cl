// Work-item functions, barriers, fences and address spaces.
#include "common.clh"

#define FACT(name, fact)                                                                           \
    BUILTIN size_t name(uint dimension) { return __hetscope_fact(fact, dimension); }

FACT(get_global_id, FACT_GLOBAL_ID)
FACT(get_local_id, FACT_LOCAL_ID)
FACT(get_group_id, FACT_GROUP_ID)
FACT(get_global_size, FACT_GLOBAL_SIZE)
FACT(get_local_size, FACT_LOCAL_SIZE)
FACT(get_enqueued_local_size, FACT_ENQUEUED_LOCAL_SIZE)
FACT(get_num_groups, FACT_GROUP_COUNT)
FACT(get_global_offset, FACT_GLOBAL_OFFSET)

BUILTIN uint get_work_dim(void) { return (uint)__hetscope_fact(FACT_DIMENSIONS, 0); }
BUILTIN size_t get_local_linear_id(void) { return linear_local_id(); }

HELPER size_t position(uint dimension)
{
    return get_global_id(dimension) - get_global_offset(dimension);
}

BUILTIN size_t get_global_linear_id(void)
{
    return (position(2) * get_global_size(1) + position(1)) * get_global_size(0) + position(0);
}

// Images are global memory to the engine.
HELPER void wait_for(uint scope, cl_mem_fence_flags flags)
{
    uint image_fence = flags & CLK_IMAGE_MEM_FENCE ? CLK_GLOBAL_MEM_FENCE : 0;
    __hetscope_barrier(scope, (flags & (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)) | image_fence);
}

BUILTIN void barrier(cl_mem_fence_flags flags) { wait_for(SCOPE_GROUP, flags); }

#define BARRIER(name, scope)                                                                       \
    BUILTIN void name(cl_mem_fence_flags flags) { wait_for(scope, flags); }                        \
    BUILTIN void name(cl_mem_fence_flags flags, memory_scope reach) { wait_for(scope, flags); }

BARRIER(work_group_barrier, SCOPE_GROUP)
BARRIER(sub_group_barrier, SCOPE_SUB_GROUP)

BUILTIN void mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_ACQ_REL); }
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_ACQUIRE); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_RELEASE); }

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                    memory_scope scope)
{
    __atomic_thread_fence(order);
}

// The numbers are those of enum language_space.
#define TO_SPACE(space, number)                                                                    \
    space void *__to_##space(void *pointer)                                                        \
    {                                                                                              \
        return __hetscope_space_of(pointer) == number ? (space void *)pointer : 0;                 \
    }

TO_SPACE(private, 0)
TO_SPACE(global, 1)
TO_SPACE(local, 3)

BUILTIN cl_mem_fence_flags get_fence(const void *pointer)
{
    return __to_local((void *)pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

BUILTIN cl_mem_fence_flags get_fence(void *pointer) { return get_fence((const void *)pointer); }
