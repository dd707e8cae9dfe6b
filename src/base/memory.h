// Allocation that cannot fail: out of memory ends the process. Not for the agent or libhetscope,
// which live in other people's programs.
#pragma once

#include "base/macros.h"

#include <stddef.h>

#define NEVER_NULL __attribute__((returns_nonnull))

// Zeroed room for `count` items.
void *memory_allocate(size_t count, size_t item_bytes) NEVER_NULL;
// The same, for room that is all about to be used: it takes far fewer page faults.
void *memory_allocate_filled(size_t count, size_t item_bytes) NEVER_NULL;
void *memory_resize(void *memory, size_t count, size_t item_bytes) NEVER_NULL;
char *memory_copy_text(const char *text) NEVER_NULL;
char *memory_format(const char *format, ...) PRINTF_LIKE(1) NEVER_NULL;

#define NEW(type) ((type *)memory_allocate(1, sizeof(type)))
