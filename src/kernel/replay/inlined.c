#include "kernel/replay/inlined.h"

#include "kernel/replay/primitives.h"
#include "kernel/replay/runtime.h"

static uint64_t get_dimension_fact(const struct item *item, unsigned fact, unsigned axis)
{
    const struct runner *runner = item->runner;
    const struct run *run = runner->run;
    switch (fact) {
    case FACT_GLOBAL_ID:
        return run->snapshot->global_offset[axis] + runner->group_id[axis] * run->local_size[axis] +
               item->local_id[axis];
    case FACT_LOCAL_ID:
        return item->local_id[axis];
    case FACT_GROUP_ID:
        return runner->group_id[axis];
    case FACT_GLOBAL_SIZE:
        return run->snapshot->global_size[axis];
    case FACT_LOCAL_SIZE:
        return runner->local_size[axis];
    case FACT_ENQUEUED_LOCAL_SIZE:
        return run->local_size[axis];
    case FACT_GROUP_COUNT:
        return run->group_counts[axis];
    default:
        return run->snapshot->global_offset[axis];
    }
}

FIXED_FOR_ITEM uint64_t __hetscope_fact(unsigned fact, unsigned dimension)
{
    const struct item *item = runtime_item();
    if (fact <= FACT_GLOBAL_OFFSET)
        return dimension < 3 ? get_dimension_fact(item, fact, dimension)
                             : fact >= FACT_GLOBAL_SIZE && fact != FACT_GLOBAL_OFFSET;
    switch (fact) {
    case FACT_DIMENSIONS:
        return (uint64_t)item->runner->run->snapshot->dimensions;
    case FACT_SUB_GROUP_SIZE:
        return item->runner->run->sub_group_size;
    case FACT_LINEAR_LOCAL_ID:
        return item->index;
    default:
        return item->runner->item_count;
    }
}

void __hetscope_barrier(unsigned scope, unsigned fences)
{
    struct item *item = runtime_item();
    item->fences = (uint8_t)fences;
    item->state = scope == SCOPE_GROUP ? ITEM_AT_GROUP_BARRIER : ITEM_AT_SUB_GROUP_BARRIER;
    runtime_suspend();
}

FIXED_FOR_ITEM struct span fixed_span(uint64_t number, uint64_t is_write)
{
    const struct item *item = runtime_item();
    const struct region *region = &item->runner->regions[number];
    return (struct span){
        run_region_start(item, region),
        is_write ? region->unwatched_write_bytes : region->unwatched_read_bytes,
    };
}

FIXED_FOR_ITEM struct span fixed_private_span(uint64_t number)
{
    const struct item *item = runtime_item();
    const struct region *region = &item->runner->regions[number];
    return (struct span){run_region_start(item, region), region->size_bytes & region->private_mask};
}

FIXED_FOR_ITEM uint64_t fixed_space(uint64_t pointer)
{
    return (uint64_t)runtime_item()->runner->regions[region_number(pointer)].space;
}

static bool fits(struct span span, uint64_t offset, uint64_t size_bytes, uint64_t alignment_mask)
{
    uint64_t end = span.unwatched_bytes < size_bytes ? 0 : span.unwatched_bytes - size_bytes + 1;
    return (offset < end) & !(offset & alignment_mask);
}

uint8_t *inlined_checked(uint64_t site, uint64_t base, uint64_t pointer, uint64_t size_bytes,
                         uint64_t is_write, uint64_t alignment_mask)
{
    uint64_t region = region_number(base);
    struct span span = fixed_span(region, is_write);
    uint64_t offset = pointer - region_pointer(region);
    if (LIKELY(fits(span, offset, size_bytes, alignment_mask)))
        return span.start + offset;
    return runtime_access(site, pointer, size_bytes, NULL);
}

uint8_t *inlined_shadowed(uint64_t site, uint64_t base, uint64_t pointer, uint64_t size_bytes,
                          uint64_t is_write, uint64_t alignment_mask, uint64_t shadow_bytes)
{
    uint64_t region = region_number(base);
    struct span span = fixed_private_span(region);
    uint64_t offset = pointer - region_pointer(region);
    if (UNLIKELY(!fits(span, offset, size_bytes, alignment_mask) ||
                 (!is_write && span.start[offset + shadow_bytes])))
        return runtime_access(site, pointer, size_bytes, NULL);
    if (is_write)
        memset(span.start + offset + shadow_bytes, 0, size_bytes);
    return span.start + offset;
}

uint8_t *inlined_known(uint64_t base, uint64_t offset_bytes)
{
    return fixed_span(region_number(base), false).start + offset_bytes;
}

uint8_t *inlined_watched(uint64_t site, uint64_t pointer, uint64_t size_bytes, uint64_t value)
{
    return runtime_access(site, pointer, size_bytes, (const void *)value);
}

uint64_t inlined_allowed(uint64_t address, uint64_t size_bytes)
{
    return address == (uintptr_t)runtime_item()->runner->scratch ? 0 : size_bytes;
}

void inlined_spend_fuel(uint64_t place)
{
    if (UNLIKELY(--runtime_item()->fuel == 0))
        runtime_pause(place);
}

void inlined_set_place(uint64_t place)
{
    runtime_item()->place = (uint32_t)place;
}

void inlined_move(uint64_t distance)
{
    runtime_item()->position += (uint32_t)distance;
}

void inlined_move_path(uint64_t step, uint64_t turns)
{
    runtime_item()->path += (uint8_t)step;
    runtime_item()->turns += (uint32_t)turns;
}

void inlined_trap(void)
{
    __builtin_trap();
}

void inlined_make_room(void)
{
    if (UNLIKELY((uintptr_t)runtime_item()->trace & TRACE_FULL_BIT))
        runtime_wait();
}

void inlined_trace(uint64_t entry, uint64_t pointer)
{
    // Regions lie 16 GiB apart here, which keeps neighbouring work-items' buffers distinct.
    uint64_t address = pointer + (pointer >> REGION_SHIFT << 34);
    struct item *item = runtime_item();
    *item->trace = entry | (address & TRACE_ADDRESS_MASK);
    item->trace += TRACE_STRIDE;
}

void inlined_trace_generic(uint64_t entry, uint64_t pointer)
{
    inlined_trace(entry | trace_space(fixed_space(pointer)), pointer);
}

uint8_t inlined_read_byte(uint64_t address)
{
    return *(const uint8_t *)address;
}

void inlined_check_index(uint64_t index, uint64_t length, uint64_t site, uint64_t pointer)
{
    if (UNLIKELY(index >= length))
        check_stray_index((int64_t)index, length, site, pointer);
}

void inlined_check_defined(uint64_t is_undefined, uint64_t place, uint64_t name)
{
    if (UNLIKELY(is_undefined))
        check_undefined(place, (const char *)name);
}

void inlined_check_vector(uint64_t start, uint64_t alignment, uint64_t site)
{
    if (UNLIKELY(start & (alignment - 1)))
        check_misaligned_vector(start, alignment, site);
}

void inlined_keep(UNUSED uint64_t pointer)
{
}
