// Call frame information and machine code, from a binary that may hold anything.
#include "driver/target.h"

#include "symbols/cfi.h"
#include "symbols/instruction.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int is_debug_frame = 0; is_debug_frame < 2; is_debug_frame++) {
        struct cfi_section section = {{data, size}, 0x1000, is_debug_frame};
        struct unwind_rule rule;
        uint64_t start, end;
        for (size_t offset = 0, next = 0; cfi_next_function(&section, &next, &start, &end);
             offset = next)
            if (cfi_find_rule(&section, offset, end - 1, &rule) &&
                rule.frame.base >= REGISTER_COUNT)
                abort();
    }
    struct instruction instruction;
    if (instruction_decode(data, size, &instruction) && instruction.length > size)
        abort();
    return 0;
}
