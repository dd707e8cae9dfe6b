// Ratios of two events that say more than either: instructions a cycle, miss rates.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct ratio {
    const char *name;
    const char *unit;
    double scale;
    const char *dividend;
    const char *divisor;
};

extern const struct ratio ratios[];
extern const size_t ratio_count;

// Finds the ratio's two events among `names`, under any of their spellings. Both must be from the
// same kind of core, and cover the same of user space and kernel. NULL names are passed over.
bool ratio_find_events(const struct ratio *ratio, const char *const *names, size_t name_count,
                       size_t *dividend, size_t *divisor);
