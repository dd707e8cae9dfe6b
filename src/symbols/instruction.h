// As much of an x86-64 instruction as following the stack pointer needs: its length and operands.
// The disassembler's library would do, but the recorder must run without it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INSTRUCTION_LIMIT_BYTES 15
#define NO_REGISTER 0xff

// Registers have the processor's numbers here, not DWARF's.
struct instruction {
    uint8_t length;
    uint8_t map; // 0 for one-byte opcodes, 1 after 0F, and so on; 8 more for vector encodings
    uint8_t opcode;
    bool is_wide;   // 64-bit operands
    bool is_memory; // `base` plus `displacement` is an address; otherwise `base` is the operand
    uint8_t reg;    // the other operand, or more of the opcode
    uint8_t base;   // NO_REGISTER where the address is made in some other way
    int32_t displacement;
    int64_t immediate;
};

bool instruction_decode(const uint8_t *code, size_t size, struct instruction *out);

static inline bool instruction_is_call(const struct instruction *instruction)
{
    return !instruction->map && (instruction->opcode == 0xe8 ||
                                 (instruction->opcode == 0xff && (instruction->reg & 7) == 2));
}

static inline bool instruction_is_conditional_jump(const struct instruction *instruction)
{
    return (instruction->map == 0 && (instruction->opcode & 0xf0) == 0x70) ||
           (instruction->map == 1 && (instruction->opcode & 0xf0) == 0x80);
}

// A return, a jump of any kind, or a trap.
static inline bool instruction_never_goes_on(const struct instruction *instruction)
{
    uint8_t opcode = instruction->opcode;
    if (instruction->map)
        return instruction->map == 1 && opcode == 0x0b;
    return opcode == 0xc2 || opcode == 0xc3 || opcode == 0xe9 || opcode == 0xeb || opcode == 0xcc ||
           opcode == 0xf4 || (opcode == 0xff && (instruction->reg & 6) == 4);
}
