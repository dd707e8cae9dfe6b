// Lines typed at the debugger's console, inside a kernel.
#include "fuzz/driver/target.h"

#include "debug/console/console.h"
#include "support/fuzz_stage.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!stage_admits(data, size))
        return 0;
    AUTO_FCLOSE FILE *nowhere = fopen("/dev/null", "we");
    struct console console = {stage_debugger(), nowhere, .waits = true};
    AUTO(buffer_free) struct buffer text = {0};
    memcpy(buffer_extend(&text, size), data, size);
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));)
        console_execute(&console, line, &(struct error){0});
    return 0;
}
