// Reads of private variables that have not been given a value.
//
// Each byte has a second one, which a declaration sets and a write clears. A read is reported only
// where none of its bytes was written, and a copy of a struct never: so padding, and a vector whose
// last component is not used, raise no alarm.
#pragma once

#include "kernel/replay/tool.h"

void definedness_instrument(struct build *build);

// What a declaration calls, for a variable that lives in memory.
void definedness_forget(uint64_t pointer, uint64_t size_bytes);

// For an access to private memory that is in bounds.
void definedness_check(struct item *item, const struct site *site, const struct region *region,
                       uint64_t offset, uint64_t size_bytes);

// Also for local and global memory.
void definedness_report(struct item *item, const struct site *site, const struct region *region,
                        uint64_t offset, uint64_t size_bytes);
