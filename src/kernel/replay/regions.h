// A kernel's pointer is no address of the host's: its top bits number a region, and the rest is an
// offset. So an overrun never lands in a neighbour, and every access knows its variable. Region 0
// is empty; pointers into shared virtual memory keep the program's own values and fall there.
#pragma once

#include "snapshot/snapshot.h"

#include <stdbool.h>

#define REGION_SHIFT 48
#define REGION_LIMIT (1 << (64 - REGION_SHIFT))

// A kernel's argument N is region N + 1. Its variables follow, then shared virtual memory.
struct region {
    uintptr_t start;        // for private memory, from the work-item's own
    uintptr_t private_mask; // all ones for private memory
    // Below these offsets, an access that the tool does not otherwise watch goes straight through.
    uint64_t unwatched_read_bytes;
    uint64_t unwatched_write_bytes;
    uint64_t size_bytes;
    uint64_t element_bytes; // 0 where it is not known
    const char *name;
    const struct snapshot_argument *argument; // or NULL
    const struct snapshot_memory *memory;     // or NULL
    void *tool_data;
    int space; // a language_space
    bool can_read;
    bool can_write;
};

static inline uint64_t region_pointer(uint64_t region)
{
    return region << REGION_SHIFT;
}

// The nearest, so that a pointer a little before a region's start still belongs to it.
static inline uint64_t region_number(uint64_t pointer)
{
    return (pointer + (UINT64_C(1) << (REGION_SHIFT - 1))) >> REGION_SHIFT;
}

static inline bool region_holds(const struct region *region, uint64_t offset, uint64_t size_bytes)
{
    return offset < region->size_bytes && size_bytes <= region->size_bytes - offset;
}

// Of one that has a `memory`.
static inline uint64_t region_offset_in_memory(const struct region *region)
{
    return region->start - (uintptr_t)region->memory->before;
}
