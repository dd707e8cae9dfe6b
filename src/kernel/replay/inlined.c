#include "kernel/replay/inlined.h"

#include "kernel/replay/runtime.h"

uint8_t *inlined_checked(uint64_t site, uint64_t base, uint64_t pointer, uint64_t size_bytes,
                         uint64_t is_write, uint64_t alignment_mask)
{
    uint64_t region = region_number(base);
    struct runtime_span span = runtime_span(region, is_write);
    uint64_t offset = pointer - region_pointer(region);
    uint64_t end = span.unwatched_bytes < size_bytes ? 0 : span.unwatched_bytes - size_bytes + 1;
    if (LIKELY((offset < end) & !(offset & alignment_mask)))
        return span.start + offset;
    return runtime_access(site, pointer, size_bytes, NULL);
}

uint8_t *inlined_known(uint64_t base, uint64_t offset_bytes)
{
    return runtime_span(region_number(base), false).start + offset_bytes;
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

void inlined_move_path(uint64_t step)
{
    runtime_item()->path += (uint8_t)step;
}

void inlined_trap(void)
{
    __builtin_trap();
}

void inlined_make_room(void)
{
    struct item *item = runtime_item();
    if (UNLIKELY(item->trace >= item->trace_end))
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
    inlined_trace(entry | trace_space(runtime_space(pointer)), pointer);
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
