// Turns calls of printf, which is variadic, into calls of the engine's __hetscope_printf.
#pragma once

#include <llvm-c/Core.h>
#include <stdint.h>

enum printed_kind {
    PRINTED_INTEGER,
    PRINTED_REAL,
    PRINTED_POINTER,
};

// Each packed argument is one of these, then its elements, with no padding.
struct printed_header {
    uint8_t kind;
    uint8_t element_bytes;
    uint8_t element_count;
};

// Each call gets a function of its own to do the packing, which counts as a built-in one.
void printf_calls_lower(LLVMModuleRef module);
