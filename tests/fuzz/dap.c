// What a client may send the debug adapter, short of starting a program.
#include "fuzz/driver/target.h"

#include "debug/dap/adapter.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    // As a stream, and as the body of one message.
    for (int is_body = 0; is_body < 2; is_body++) {
        AUTO(dap_free) struct adapter adapter = {-1, .lock = PTHREAD_MUTEX_INITIALIZER};
        AUTO(buffer_free) struct buffer input = {0};
        if (is_body)
            buffer_format(&input, "Content-Length: %zu\r\n\r\n", size);
        buffer_append(&input, data, size);
        dap_take_input(&adapter, &input, &(struct error){0});
    }
    return 0;
}
