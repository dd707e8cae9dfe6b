#include "sensors/sysfs.h"

#include "base/cleanup.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <math.h>

static int compare_naturally(const void *first, const void *second)
{
    return strverscmp(*(char *const *)first, *(char *const *)second);
}

char **sysfs_find(struct sensor_set *set, const char *pattern)
{
    const char *root = getenv("HETSCOPE_SYSFS");
    AUTO(globfree) glob_t found = {0};
    glob(sensor_text(set, "%s/%s", root && *root ? root : "/sys", pattern), GLOB_NOSORT, NULL,
         &found);
    char **paths = arena_allocate(&set->arena, (found.gl_pathc + 1) * sizeof *paths);
    for (size_t index = 0; index < found.gl_pathc; index++)
        paths[index] = arena_copy_text(&set->arena, found.gl_pathv[index]);
    qsort(paths, found.gl_pathc, sizeof *paths, compare_naturally);
    return paths;
}

const char *sysfs_text(struct sensor_set *set, const char *folder, const char *name)
{
    AUTO_FREE char *path = memory_format("%s/%s", folder, name);
    char line[128];
    return file_read_line(path, line, sizeof line) ? arena_copy_text(&set->arena, line) : "";
}

// Opened each time: a large machine has more of these files than a process has descriptors.
bool sysfs_read_number(const char *path, double *value, struct error *error)
{
    char text[64] = {0};
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && errno == EACCES)
        return fail_with_remedy(error, "run as root, or have root make that file readable to you",
                                "no permission to read %s", path);
    if (fd < 0 || read(fd, text, sizeof text - 1) < 0)
        return fail_with_remedy(error, "check that the device is present and awake",
                                "cannot read %s: %m", path);
    char *end;
    *value = strtod(text, &end);
    return (end != text && isfinite(*value)) ||
           fail_with_remedy(error, "update the device's driver", "%s holds no number", path);
}

static bool read_scaled(const struct sensor *sensor, double *value, struct error *error)
{
    if (!sysfs_read_number(sensor->handle, value, error))
        return false;
    *value *= sensor->scale;
    return true;
}

void sysfs_add(struct sensor_set *set, const char *path, struct sensor sensor)
{
    sensor.read = read_scaled;
    sensor.handle = arena_copy_text(&set->arena, path);
    array_push(&set->sensors, sensor);
}
