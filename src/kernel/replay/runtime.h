// What compiled kernels call in the worker, besides the primitives.
#pragma once

#include "kernel/replay/tool.h"

// A const function's result is the same for the whole life of a work-item, so the optimizer takes
// it out of loops. Those of inlined.c are inlined only after that.
#define FIXED_FOR_ITEM __attribute__((const, nothrow, noinline))

FIXED_FOR_ITEM struct item *runtime_item(void);

uint8_t *runtime_access(uint64_t number, uint64_t pointer, uint64_t size_bytes, const void *value);
void runtime_pause(uint64_t place);
void runtime_wait(void);
// Waits in the state that the work-item has given itself.
void runtime_suspend(void);

// All of those and the primitives, up to one without a name.
extern const struct tool_symbol runtime_symbols[];

// An event of the counters: its number, the space that it accesses, and an address there.
#define TRACE_EVENT_SHIFT 42
#define TRACE_SPACE_SHIFT 40
#define TRACE_ADDRESS_MASK ((UINT64_C(1) << TRACE_SPACE_SHIFT) - 1)

// A wave's traces lie side by side, so lanes that are in step make a row for vector instructions.
// Rows are an odd number of cache lines apart, and so use all of the cache's sets.
#define TRACE_STRIDE 72

// Traces are placed so that this bit of their address is set from where they are full.
#define TRACE_FULL_BIT ((uintptr_t)1 << 17)

// Two bits for each language_space.
static inline uint64_t trace_space(uint64_t space)
{
    return (space == SPACE_CONSTANT ? 2 : space) << TRACE_SPACE_SHIFT;
}
