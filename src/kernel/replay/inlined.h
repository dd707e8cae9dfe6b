// Small functions that instrumentation calls. The build compiles them to bitcode, which is linked
// into each kernel; so the optimizer sees through them, and they share the engine's structs.
#pragma once

#include <stdint.h>

struct span {
    uint8_t *start;
    uint64_t unwatched_bytes;
};

struct span fixed_span(uint64_t number, uint64_t is_write);
struct span fixed_private_span(uint64_t number);
uint64_t fixed_space(uint64_t pointer);

// Each of these gives the host's address for a kernel's pointer.
uint8_t *inlined_checked(uint64_t site, uint64_t base, uint64_t pointer, uint64_t size_bytes,
                         uint64_t is_write, uint64_t alignment_mask);
uint8_t *inlined_shadowed(uint64_t site, uint64_t base, uint64_t pointer, uint64_t size_bytes,
                          uint64_t is_write, uint64_t alignment_mask, uint64_t shadow_bytes);
uint8_t *inlined_known(uint64_t base, uint64_t offset_bytes);
uint8_t *inlined_watched(uint64_t site, uint64_t pointer, uint64_t size_bytes, uint64_t value);

// The size, or 0 where the address only stands in for one that was out of bounds.
uint64_t inlined_allowed(uint64_t address, uint64_t size_bytes);

void inlined_spend_fuel(uint64_t place);
void inlined_set_place(uint64_t place);
void inlined_move(uint64_t distance);
void inlined_move_path(uint64_t step, uint64_t turns);
void inlined_trap(void);

// Does nothing, but a variable that is passed to it stays in memory.
void inlined_keep(uint64_t pointer);

// Waits where the trace is full. Up to TRACE_SLACK events may follow each such call.
#define TRACE_SLACK 16
void inlined_make_room(void);
void inlined_trace(uint64_t entry, uint64_t pointer);
void inlined_trace_generic(uint64_t entry, uint64_t pointer);

// Of the worker's own memory.
uint8_t inlined_read_byte(uint64_t address);

// Calls the checker's `check_undefined` if the first is not 0.
void inlined_check_defined(uint64_t is_undefined, uint64_t place, uint64_t name);
void check_undefined(uint64_t place, const char *name);

// Calls the checker's `check_stray_index` if the index is not below the length.
void inlined_check_index(uint64_t index, uint64_t length, uint64_t site, uint64_t pointer);
void check_stray_index(int64_t index, uint64_t length, uint64_t site, uint64_t pointer);

// Calls the checker's `check_misaligned_vector` if it starts at no multiple of its alignment.
void inlined_check_vector(uint64_t start, uint64_t alignment, uint64_t site);
void check_misaligned_vector(uint64_t start, uint64_t alignment, uint64_t site);

extern const char inlined_bitcode[];
extern const char inlined_bitcode_end[];
