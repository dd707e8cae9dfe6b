// The parts of a memory that nothing has written. Of more than fit, the smallest are forgotten, so
// they count as written. This code neither allocates nor fails, so that the agent can use it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define HOLE_LIMIT 8

// An unused one is all zeros.
struct hole {
    uint64_t start;
    uint64_t end;
};

// Those in use come first; none overlaps another. All zeros is a memory that is written throughout.
struct holes {
    struct hole all[HOLE_LIMIT];
};

void holes_add(struct holes *holes, struct hole hole);
void holes_fill(struct holes *holes, uint64_t start, uint64_t end);

// What lies in both.
struct holes holes_common(const struct holes *first, const struct holes *second);

// The one that has all of these bytes, or NULL.
const struct hole *holes_find(const struct holes *holes, uint64_t start, uint64_t end);

uint64_t holes_bytes(const struct holes *holes);

// NOLINTBEGIN(bugprone-macro-parentheses): `hole` is a name being declared
#define FOR_EACH_HOLE(hole, holes)                                                                 \
    for (__auto_type hole = &(holes)->all[0]; hole < (holes)->all + HOLE_LIMIT; hole++)
// NOLINTEND(bugprone-macro-parentheses)
