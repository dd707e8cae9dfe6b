// A SPIR-V shader, as `analyze` reads it to lay out a pipeline.
#include "fuzz/driver/target.h"

#include "analysis/spirv.h"
#include "base/cleanup.h"
#include "base/memory.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE uint32_t *words = memory_allocate(size / 4 + 1, sizeof *words);
    memcpy(words, data, size);
    AUTO(spirv_interface_free) struct shader_interface interface;
    if (spirv_reflect(words, size / 4, &interface, &(struct error){0}))
        return strlen(interface.entry) > size;
    return 0;
}
