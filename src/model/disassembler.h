// Decodes the x86-64 code that a capture stores. The one user of Zydis, which the recorder must
// not come to need: nothing that the overview calls may call this.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct instruction {
    uint64_t address;
    size_t size_bytes;
    uint64_t target;       // of a direct jump or call, else 0
    const char *kind;      // such as "load", "vector float", "branch"
    const char *extension; // such as "BASE", "SSE2", "AVX2"
    bool uses_memory;
    bool writes_memory;
    char text[160]; // Intel syntax
};

// Takes at least one byte: what is no instruction is one byte of the kind "invalid".
void disassembler_decode(const uint8_t *code, size_t size_bytes, uint64_t address,
                         struct instruction *instruction);
