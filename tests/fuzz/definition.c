// The search for a function in a program's source. The first line is the name.
#include "fuzz/driver/target.h"

#include "base/buffer.h"
#include "base/cleanup.h"
#include "expression/definition.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(buffer_free) struct buffer input = {0};
    buffer_append(&input, data, size);
    char *source = input.data;
    const char *name = strsep(&source, "\n");
    if (name && source && *name && definition_find(source, name).line > (int64_t)size)
        abort();
    return 0;
}
