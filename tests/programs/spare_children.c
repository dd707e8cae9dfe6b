// Part of each program under study in the ThreadSanitizer build. That agent crashes a program which
// was not linked with the runtime, such as the linker that PoCL starts.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

__attribute__((constructor)) static void spare_children(void)
{
    // This one starts only itself.
    if (strcmp(program_invocation_short_name, "forks") != 0)
        unsetenv("LD_PRELOAD");
}
