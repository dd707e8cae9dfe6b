#pragma once

#include <err.h>
#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

// Defines `name` as the text of a file in this folder.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared
#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" SOURCE_FOLDER "/" file "\"\n"            \
            ".byte 0\n.popsection");                                                               \
    __attribute__((visibility("hidden"))) extern const char name[]
// NOLINTEND(bugprone-macro-parentheses)

static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        errx(1, "out of memory");
    return memory;
}
