#include "support/fuzz_stage.h"

#include "base/file.h"
#include "debug/console/console.h"

#include <string.h>

static void require(bool succeeded, const struct error *error)
{
    if (succeeded)
        return;
    fprintf(stderr, "%s; `./dev fuzz` prepares what this target needs\n", error->message);
    abort();
}

char *stage_path(const char *name)
{
    char folder[] = P_tmpdir "/hetscope-fuzz-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0 || rmdir(folder) != 0)
        abort();
    char *path;
    struct error error;
    require(file_find_companion(name, &path, &error), &error);
    return path;
}

bool stage_admits(const uint8_t *data, size_t size)
{
    // JSON can spell a slash as \u002f.
    return !memchr(data, '/', size) && !memchr(data, '~', size) && !memmem(data, size, "\\u", 2);
}

static enum debug_state settle(struct debugger *debugger)
{
    struct debug_status status = debugger_status(debugger);
    while (status.state == DEBUG_RUNNING)
        status = debugger_await(debugger, &status, 100);
    return status.state;
}

static bool rewind_session(struct debugger *debugger, struct error *error)
{
    static FILE *nowhere;
    nowhere = nowhere ?: fopen("/dev/null", "we");
    settle(debugger);
    return console_execute(&(struct console){debugger, nowhere}, "delete", error) &&
           (settle(debugger) == DEBUG_IN_KERNEL || debugger_select_dispatch(debugger, 1, error));
}

struct debugger *stage_debugger(void)
{
    static struct debug_target target = {.guards_files = true};
    static struct debugger *debugger;
    struct error error;
    if (debugger && rewind_session(debugger, &error))
        return debugger;
    if (debugger)
        debugger_close(debugger);
    target.capture_path = target.capture_path ?: stage_path("blur.hets");
    require(debugger_open(&target, &debugger, &error) && rewind_session(debugger, &error), &error);
    return debugger;
}
