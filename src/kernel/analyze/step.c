#include "kernel/analyze/step.h"

#include "base/arena.h"
#include "base/cleanup.h"
#include "base/file.h"
#include "kernel/confine.h"

#include <fcntl.h>

const char *step_path(const struct step *step, const char *part)
{
    static struct arena paths;
    AUTO_FREE char *path = memory_format("%s/%s.%s", step->folder, step->name, part);
    return arena_copy_text(&paths, path);
}

bool step_write(const struct step *step, const char *part, const void *data, size_t size,
                struct error *error)
{
    const char *path = step_path(step, part);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    return (fd >= 0 && file_write_all(fd, data, size)) || fail(error, "cannot write %s: %m", path);
}

bool step_run(const struct step *step, const char *const *command, const char *part,
              struct error *error)
{
    return confine_run(&step->job->settings, command, part ? step_path(step, part) : NULL,
                       step_path(step, PART_LOG), error);
}

void step_fact(const struct step *step, const char *key, const char *kernel, int64_t number,
               const char *text)
{
    struct error error;
    AUTO_FREE char *line =
        memory_format("%s\t%s\t%ld\t%.*s\n", key, kernel, number, (int)strcspn(text, "\n"), text);
    if (!step_write(step, PART_FACTS, line, strlen(line), &error)) {
        dprintf(STDERR_FILENO, "error: %s\n", error.message);
        _exit(1);
    }
}
