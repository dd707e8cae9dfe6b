// What a user, a page or an editor asks the debugger to print.
#include "fuzz/driver/target.h"

#include "base/cleanup.h"
#include "support/made_world.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(buffer_free) struct buffer text = {0}, out = {0};
    buffer_append(&text, data, size);
    made_world_print(buffer_text(&text), &out);
    return 0;
}
