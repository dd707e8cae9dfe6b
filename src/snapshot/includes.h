// Finds the headers of a source without a compiler, by following its #include lines as the driver
// would. Conditions are not evaluated, so it may find more than the driver read, but never a file
// that the source does not name. The agent uses it too.
#pragma once

#include "snapshot/pool.h"
#include "snapshot/snapshot.h"

#define HEADERS_LIMIT_BYTES ((size_t)48 << 20)
#define HEADERS_LIMIT 2048

// Adds to the unit's headers, which may start with those that the program gave by name. They and
// their array must lie in the pool. False where some were left out, at a limit.
bool includes_gather(struct snapshot_unit *unit, struct pool *pool);
