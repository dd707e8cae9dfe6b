// What depends on the processor.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifndef __x86_64__
#error "hetscope runs on x86-64"
#endif

#define PAGE_BYTES 4096
#define CACHE_LINE_BYTES 64

// Compiles a function for each width of vector, and picks one when the program starts.
#define PROCESSOR_WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))

// Integer arguments that travel in registers.
#define REGISTER_ARGUMENT_COUNT 6

static inline uint64_t processor_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

// Not taken until the instructions before it have finished.
static inline uint64_t processor_ticks_in_order(void)
{
    __builtin_ia32_lfence();
    return __builtin_ia32_rdtsc();
}

static inline void processor_prefetch_to_write(const void *address)
{
    __asm__("prefetchw %0" : : "m"(*(const char *)address));
}

// Whether this thread takes denormal operands and results for zero.
static inline void processor_flush_denormals(bool flushes)
{
    const unsigned both = 0x8040;
    __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~both) | (flushes ? both : 0));
}
