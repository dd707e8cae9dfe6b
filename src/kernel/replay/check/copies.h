// A copy of a struct is no use of its bytes. Those that have no value have none in the copy either,
// and it is a later read of them that counts.
#pragma once

#include "kernel/replay/tool.h"

// Keeps the variables that are copied in memory, and follows structs that functions return.
void copies_instrument(struct build *build);

// What a function calls as it returns a struct, and its caller once that has been stored.
void copies_return(uint64_t pointer, uint64_t size_bytes);
void copies_receive(uint64_t pointer, uint64_t size_bytes);

// For either side of a copy of fixed size that is in bounds and aligned. Works as a tool's
// `access`.
uint8_t *copies_access(struct item *item, const struct site *site, const struct region *region,
                       uint64_t offset, const void *value);

// For a trial's other reads of a buffer, where a copy leaves zeros in place of its unset bytes.
uint8_t *copies_read_with_junk(struct item *item, const struct region *region, uint64_t offset,
                               uint64_t size_bytes);
