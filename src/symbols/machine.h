// What unwinding needs to know of the processor.
#pragma once

#ifndef __x86_64__
#error "unwinding is written for x86-64"
#endif

// DWARF's numbers. The return address has a column of its own, where we keep the program counter.
enum {
    REGISTER_FRAME = 6,
    REGISTER_STACK = 7,
    REGISTER_PC = 16,
    REGISTER_COUNT = 17
};

// Those that a call preserves: rbx, rbp, and r12 to r15.
#define PRESERVED_REGISTERS (1u << 3 | 1u << REGISTER_FRAME | 0xfu << 12)

// Those of them that compilers find a frame by. A quick step restores no others.
#define FOLLOWED_COUNT 2
static const int followed_registers[FOLLOWED_COUNT] = {3, REGISTER_FRAME};
