#include "server/browser.h"

#include "base/child.h"
#include "base/cleanup.h"
#include "base/memory.h"

#include <fcntl.h>
#include <string.h>

static const char *setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

bool browser_open(const char *url, char **launch_path, struct error *error)
{
    if (!setting("BROWSER", setting("DISPLAY", setting("WAYLAND_DISPLAY", NULL))))
        return true;
    const char *folder = setting("XDG_RUNTIME_DIR", setting("TMPDIR", "/tmp"));
    AUTO_FREE char *path = memory_format("%s/hetscope-XXXXXX.html", folder);
    AUTO_CLOSE int fd = mkostemps(path, strlen(".html"), O_CLOEXEC);
    if (fd < 0)
        return fail(error, "cannot create a file in %s to start the browser with: %m", folder);
    *launch_path = TAKE(path);
    if (dprintf(fd, "<!doctype html><meta http-equiv=refresh content=\"0;url=%s\">\n", url) < 0)
        return fail(error, "cannot write %s: %m", *launch_path);
    const char *command[] = {setting("BROWSER", "xdg-open"), *launch_path, NULL};
    return child_start(command, STDERR_FILENO, &(pid_t){0}, error);
}

void browser_clean_up(char **launch_path)
{
    if (*launch_path)
        unlink(*launch_path);
    free(TAKE(*launch_path));
}
