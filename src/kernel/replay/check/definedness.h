// Reads of private variables that have not been given a value.
//
// Each byte has a second one, which a declaration sets and a write clears. A read is reported only
// where none of its bytes was written, and a copy of a struct never: so padding, and a vector whose
// last component is not used, raise no alarm.
#pragma once

#include "kernel/replay/tool.h"

#define UNDEFINED 0xff

// Of an address in the work-item's private memory.
static inline uint8_t *definedness_shadow(const struct item *item, uint8_t *address)
{
    return address + item->runner->run->build->private_bytes;
}

// For this process's one run.
extern struct definedness_policy {
    uint8_t junk;          // what a variable starts as
    bool spares_variables; // private and local ones, and parts of buffers, are not reported
    atomic_bool has_read_variable;
} definedness_policy;

void definedness_instrument(struct build *build);

// What a declaration calls, for a variable that lives in memory.
void definedness_forget(uint64_t pointer, uint64_t size_bytes);

// For an access to private memory that is in bounds.
void definedness_check(struct item *item, const struct site *site, const struct region *region,
                       uint64_t offset, uint64_t size_bytes);

// Also for local and global memory. `is_copied`: a copy brought the unset bytes into the latter.
void definedness_report(struct item *item, const struct site *site, const struct region *region,
                        uint64_t offset, uint64_t size_bytes, bool is_copied);
