// Reads .eh_frame and .debug_frame, which are untrusted. libdw's reader allocates for each frame
// and needs every entry indexed first; this one touches a single entry.
#pragma once

#include "capture/schema.h"
#include "symbols/unwind_rule.h"

struct cfi_section {
    struct bytes bytes;
    uint64_t address; // of its first byte, in the module
    bool is_debug_frame;
};

// Reads the entry at `*offset` and moves past it. False at the end. The range is empty for an
// entry that describes no function.
bool cfi_next_function(const struct cfi_section *section, size_t *offset, uint64_t *start,
                       uint64_t *end);

// The rule at an address, from the entry at `offset`. False where it does not cover the address,
// or asks for what a rule cannot say.
bool cfi_find_rule(const struct cfi_section *section, size_t offset, uint64_t address,
                   struct unwind_rule *rule);
