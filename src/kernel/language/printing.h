// OpenCL's printf.
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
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

// The text that a kernel's pointer leads to, or NULL where none ends within its memory.
typedef const char *printing_find_text(void *context, uint64_t pointer);

// Formats the arguments as language_compile packed them for __hetscope_printf. False for a format
// that they do not fit.
bool printing_format(struct buffer *out, const char *format, const void *arguments, size_t size,
                     printing_find_text *find_text, void *context);
