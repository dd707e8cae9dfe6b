#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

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

// A fresh page that is read before it is written faults twice, and the second time interrupts the
// cores of our other threads. So write them all first, in huge pages where they are many.
void *memory_allocate_filled(size_t count, size_t item_bytes)
{
    size_t size_bytes;
    void *memory = NULL;
    if (__builtin_mul_overflow(count, item_bytes, &size_bytes) || size_bytes < HUGE_PAGE_BYTES)
        memory = memory_resize(NULL, count, item_bytes);
    else if (posix_memalign(&memory, HUGE_PAGE_BYTES, size_bytes) == 0)
        madvise(memory, size_bytes, MADV_HUGEPAGE);
    // The compiler would turn a memset into calloc, which writes nothing.
    explicit_bzero(require(memory), size_bytes);
    return memory;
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
