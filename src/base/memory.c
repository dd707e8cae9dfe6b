#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *require(void *memory)
{
    if (!memory) {
        fputs("hetscope: out of memory\n", stderr);
        _exit(1);
    }
    return memory;
}

void *memory_allocate(size_t count, size_t item_bytes)
{
    return require(calloc(count ? count : 1, item_bytes));
}

void *memory_resize(void *memory, size_t count, size_t item_bytes)
{
    return require(reallocarray(memory, count ? count : 1, item_bytes));
}

char *memory_copy_text(const char *text)
{
    return require(strdup(text));
}

char *memory_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return require(length < 0 ? NULL : text);
}
