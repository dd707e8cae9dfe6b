// A kernel's printf: a format up to the first NUL, and then its packed arguments.
#include "driver/target.h"

#include "base/cleanup.h"
#include "kernel/language/printing.h"

static const char *find_text(UNUSED void *context, uint64_t pointer)
{
    return pointer % 2 ? "text" : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *end = size ? memchr(data, 0, size) : NULL;
    AUTO(buffer_free) struct buffer out = {0};
    if (end)
        printing_format(&out, (const char *)data, end + 1, size - (size_t)(end + 1 - data),
                        find_text, NULL);
    return 0;
}
