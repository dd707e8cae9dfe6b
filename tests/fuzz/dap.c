// What a client may send the debug adapter, short of starting a program.
#include "fuzz/driver/target.h"

#include "debug/dap/adapter.h"
#include "support/fuzz_stage.h"

#include <string.h>

static void feed(struct debugger *debugger, struct buffer *input)
{
    AUTO(dap_free)
    struct adapter adapter = {-1, .lock = PTHREAD_MUTEX_INITIALIZER, .debugger = debugger,
                              .console = {debugger}};
    dap_take_input(&adapter, input, &(struct error){0});
    adapter.debugger = NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    // As a stream, and with each line the body of a message; those inside a kernel too.
    AUTO(buffer_free) struct buffer stream = {0}, messages = {0}, copy = {0};
    memcpy(buffer_extend(&stream, size), data, size);
    for (const char *line = stream.data; *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        buffer_format(&messages, "Content-Length: %d\r\n\r\n%.*s", length, length, line);
        line += length;
    }
    buffer_append_text(&copy, buffer_text(&messages));
    feed(NULL, &stream);
    feed(NULL, &messages);
    if (stage_admits(data, size))
        feed(stage_debugger(), &copy);
    return 0;
}
