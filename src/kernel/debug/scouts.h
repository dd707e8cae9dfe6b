// Spreads a long search over all cores. A scout is a copy of this process, so it has a machine and
// a memory of its own, and tells only where to look.
#pragma once

#include "kernel/debug/machine.h"

// Whether a turn of the search finds something, or is interrupted. Turns must be independent.
typedef bool scouts_test(void *context, uint64_t turn);

// Gives a turn from `first` to `end` such that none before it passes the test.
uint64_t scouts_skip(struct machine *machine, uint64_t first, uint64_t end, scouts_test *test,
                     void *context);
