#include "capture/output.h"

#include "base/cleanup.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#define WRITE_REMEDY "name a file in a folder that you can write to, with -o"

static int create_new(const char *path)
{
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static bool prepare_replacement(struct output *output, bool may_replace, struct error *error)
{
    struct stat existing;
    if (stat(output->path, &existing) == 0 && !S_ISREG(existing.st_mode)) {
        // A device or a pipe is written to, never replaced.
        output->is_kept = true;
        output->fd = open(output->path, O_WRONLY | O_CLOEXEC);
    } else if (may_replace) {
        output->temporary_path = memory_format("%s.XXXXXX", output->path);
        output->fd = mkostemp(output->temporary_path, O_CLOEXEC);
    } else {
        return fail_with_remedy(error, "add --force to replace it, or choose another name with -o",
                                "%s already exists", output->path);
    }
    return true;
}

bool output_create(const char *path, bool may_replace, struct output *output, struct error *error)
{
    *output = (struct output){.path = memory_copy_text(path), .fd = create_new(path)};
    if (output->fd < 0 && errno == EEXIST && !prepare_replacement(output, may_replace, error))
        return false;
    return output->fd >= 0 || fail_with_remedy(error, WRITE_REMEDY, "cannot write %s: %m", path);
}

bool output_create_numbered(const char *stem, const char *suffix, struct output *output,
                            struct error *error)
{
    *output = NO_OUTPUT;
    for (unsigned number = 1; output->fd < 0; number++) {
        free(output->path);
        output->path = memory_format("%s-%u.%s", stem, number, suffix);
        output->fd = create_new(output->path);
        if (output->fd < 0 && errno != EEXIST)
            return fail_with_remedy(error, WRITE_REMEDY, "cannot write %s: %m", output->path);
    }
    return true;
}

bool output_keep(struct output *output, struct error *error)
{
    if (output->is_kept)
        return true;
    output->is_kept = true;
    if (output->temporary_path && rename(output->temporary_path, output->path) != 0)
        return fail(error, "cannot replace %s: %m; the new file is %s", output->path,
                    output->temporary_path);
    return true;
}

void output_close(struct output *output)
{
    if (output->fd >= 0 && !output->is_kept)
        unlink(output->temporary_path ? output->temporary_path : output->path);
    cleanup_descriptor(&output->fd);
    free(output->path);
    free(output->temporary_path);
    *output = NO_OUTPUT;
}
