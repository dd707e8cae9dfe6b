#include "snapshot/holes.h"

#include "base/macros.h"

#include <stddef.h>

static uint64_t size_of(const struct hole *hole)
{
    return hole->end - hole->start;
}

void holes_add(struct holes *holes, struct hole hole)
{
    struct hole *smallest = holes->all;
    FOR_EACH_HOLE (other, holes)
        smallest = size_of(other) < size_of(smallest) ? other : smallest;
    if (hole.start < hole.end && size_of(&hole) > size_of(smallest))
        *smallest = hole;
}

void holes_fill(struct holes *holes, uint64_t start, uint64_t end)
{
    if (start < end)
        *holes = holes_common(holes, &(struct holes){{{0, start}, {end, UINT64_MAX}}});
}

struct holes holes_common(const struct holes *first, const struct holes *second)
{
    struct holes common = {0};
    FOR_EACH_HOLE (one, first) {
        FOR_EACH_HOLE (other, second) {
            struct hole both = {GREATER(one->start, other->start), LESSER(one->end, other->end)};
            if (both.start < both.end)
                holes_add(&common, both);
        }
    }
    return common;
}

const struct hole *holes_find(const struct holes *holes, uint64_t start, uint64_t end)
{
    FOR_EACH_HOLE (hole, holes)
        if (start >= hole->start && end <= hole->end)
            return hole;
    return NULL;
}

uint64_t holes_bytes(const struct holes *holes)
{
    uint64_t bytes = 0;
    FOR_EACH_HOLE (hole, holes)
        bytes += size_of(hole);
    return bytes;
}
