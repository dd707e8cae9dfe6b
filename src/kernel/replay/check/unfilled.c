#include "kernel/replay/check/unfilled.h"

#include "kernel/replay/check/watcher.h"

void unfilled_put_junk(const struct run *run, uint8_t junk)
{
    FOR_EACH (memory, &run->snapshot->memories)
        FOR_EACH_HOLE (hole, &memory->holes)
            memset((uint8_t *)memory->before + hole->start, junk, hole->end - hole->start);
}

// Gives the offset of the first granule from `offset` on that is, or is not, written; or `end`.
static uint64_t skip_to(const struct race_state *state, size_t memory, uint64_t offset,
                        uint64_t end, bool is_written)
{
    unsigned shift = state->granule_shifts[GLOBAL_CLOCK];
    uint64_t first = state->first_granules[memory];
    for (uint64_t index = offset >> shift; index << shift < end;
         index += CHUNK_GRANULES - index % CHUNK_GRANULES) {
        uint64_t bits = shadow_find_written(&state->shadow, (first + index) / CHUNK_GRANULES);
        bits = (is_written ? bits : ~bits) >> index % CHUNK_GRANULES;
        if (bits)
            return LESSER(GREATER((index + (uint64_t)__builtin_ctzll(bits)) << shift, offset), end);
    }
    return end;
}

// Takes the first part that is still unwritten out of a hole. False where there is none.
static bool take_unwritten(const struct run *run, size_t memory, struct hole *rest,
                           struct hole *part)
{
    part->start = skip_to(run->tool_data, memory, rest->start, rest->end, false);
    if (part->start == rest->end)
        return false;
    rest->start = part->end = skip_to(run->tool_data, memory, part->start, rest->end, true);
    return true;
}

// Programs pad their buffers to whole groups, and work on whatever is in the padding. That may
// change the same share of the end of each buffer.
static void clear_padding(const struct run *run, const struct snapshot_memory *padded)
{
    const struct hole *end = holes_find(&padded->holes, padded->size_bytes - 1, padded->size_bytes);
    uint64_t rows = GREATER(run->group_counts[run->snapshot->dimensions - 1], UINT64_C(2));
    if (!end || (__uint128_t)(end->end - end->start) * rows >= padded->size_bytes)
        return;
    FOR_EACH (region, &run->regions) {
        if (!region->memory)
            continue;
        uint64_t bytes =
            (uint64_t)((__uint128_t)region->size_bytes * (end->end - end->start) / end->end);
        bytes -= bytes % (region->element_bytes ?: 1);
        memset((uint8_t *)region->start + region->size_bytes - bytes, 0, bytes);
    }
}

void unfilled_clear(const struct run *run)
{
    for (size_t index = 0; index < run->snapshot->memories.count; index++) {
        const struct snapshot_memory *memory = &run->snapshot->memories.items[index];
        FOR_EACH_HOLE (hole, &memory->holes)
            for (struct hole rest = *hole, part; take_unwritten(run, index, &rest, &part);)
                memset((uint8_t *)memory->before + part.start, 0, part.end - part.start);
        if (memory->size_bytes)
            clear_padding(run, memory);
    }
}

void unfilled_list(const struct run *run, struct holes *left)
{
    for (size_t index = 0; index < run->snapshot->memories.count; index++)
        FOR_EACH_HOLE (hole, &run->snapshot->memories.items[index].holes)
            for (struct hole rest = *hole, part; take_unwritten(run, index, &rest, &part);)
                holes_add(&left[index], part);
}
