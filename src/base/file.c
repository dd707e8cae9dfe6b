#include "base/file.h"

#include "base/cleanup.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>

bool file_read(const char *path, size_t limit_bytes, struct buffer *out, struct error *error)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail(error, "cannot open %s: %m", path);
    for (size_t total_bytes = 0; total_bytes <= limit_bytes;) {
        char block[16384];
        ssize_t size = TEMP_FAILURE_RETRY(read(fd, block, sizeof block));
        if (size < 0)
            return fail(error, "cannot read %s: %m", path);
        if (size == 0)
            return true;
        buffer_append(out, block, (size_t)size);
        total_bytes += (size_t)size;
    }
    return fail(error, "%s is larger than the limit of %zu bytes", path, limit_bytes);
}

bool file_read_back(int fd, size_t limit_bytes, struct buffer *out, struct error *error)
{
    AUTO_FREE char *path = file_descriptor_path(fd);
    return file_read(path, limit_bytes, out, error);
}

char *file_descriptor_path(int fd)
{
    return memory_format("/proc/self/fd/%d", fd);
}

bool file_read_line(const char *path, char *line, size_t size)
{
    AUTO_FCLOSE FILE *stream = fopen(path, "re");
    if (!stream || !fgets(line, (int)size, stream))
        return false;
    line[strcspn(line, "\n")] = '\0';
    return true;
}

bool file_write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

char *file_plain_path(const char *path)
{
    char *plain = memory_copy_text(path);
    char *end = plain + (*path == '/');
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length > 1 || (length && *path != '.'))
            end = mempcpy(end, path, length + (path[length] == '/'));
    }
    *end = '\0';
    return plain;
}

char *file_unused_name(const char *stem, const char *extension)
{
    for (int number = 1;; number++) {
        AUTO_FREE char *name = memory_format("%s-%d.%s", stem, number, extension);
        if (access(name, F_OK) != 0)
            return TAKE(name);
    }
}

bool file_find_companion(const char *name, char **path, struct error *error)
{
    // Only the link's text is read: an upgrade may have replaced the file since it was started.
    char executable[PATH_MAX] = "";
    if (readlink("/proc/self/exe", executable, sizeof executable - 1) < 0)
        return fail_with_remedy(error, "mount /proc", "cannot find hetscope's own folder: %m");
    const char *folder = dirname(executable);
    static const char *const places[] = {"", "/../lib/hetscope"};
    for (size_t index = 0; index < LENGTH(places); index++) {
        AUTO_FREE char *candidate = memory_format("%s%s/%s", folder, places[index], name);
        if ((*path = realpath(candidate, NULL)))
            return true;
    }
    return fail_with_remedy(error, "keep it beside the executable, or install hetscope again",
                            "%s is missing from %s", name, folder);
}

char *file_cache_path(const char *name)
{
    const char *base = getenv("XDG_CACHE_HOME");
    if (base && *base == '/')
        return memory_format("%s/hetscope/%s", base, name);
    base = getenv("HOME");
    return base && *base ? memory_format("%s/.cache/hetscope/%s", base, name) : NULL;
}

bool file_replace(const char *path, const void *data, size_t size, struct error *error)
{
    AUTO_FREE char *temporary = memory_format("%s.XXXXXX", path);
    for (char *slash = temporary; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(temporary, 0700);
    }
    AUTO_CLOSE int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd >= 0 && file_write_all(fd, data, size) && rename(temporary, path) == 0)
        return true;
    error_set(error, false, "", "cannot write %s: %m", path);
    if (fd >= 0)
        unlink(temporary);
    return false;
}
