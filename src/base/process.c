#include "base/process.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

bool process_status_field(pid_t pid, const char *name, char *value, size_t size)
{
    AUTO_FREE char *path = memory_format("/proc/%d/status", pid);
    AUTO_FCLOSE FILE *stream = fopen(path, "re");
    char line[1024];
    size_t length = strlen(name);
    while (stream && fgets(line, sizeof line, stream)) {
        if (strncmp(line, name, length) == 0 && line[length] == ':') {
            line[strcspn(line, "\n")] = '\0';
            snprintf(value, size, "%s", line + length + 1 + strspn(line + length + 1, " \t"));
            return true;
        }
    }
    return false;
}

bool process_is_running(pid_t pid)
{
    // A process whose first thread has ended looks like a zombie while the others run on.
    char state[32];
    char threads[32];
    return process_status_field(pid, "State", state, sizeof state) &&
           (!strchr("ZX", state[0]) ||
            (process_status_field(pid, "Threads", threads, sizeof threads) &&
             strtol(threads, NULL, 10) > 1));
}

uint64_t process_image_id(pid_t pid)
{
    AUTO_FREE char *path = memory_format("/proc/%d/auxv", pid);
    AUTO(buffer_free) struct buffer vector = {0};
    file_read(path, 65536, &vector, &(struct error){0});
    return vector.size ? XXH3_64bits(vector.data, vector.size) : 0;
}

static bool is_same_file(const char *first_path, const char *second_path)
{
    struct stat first;
    struct stat second;
    return stat(first_path, &first) == 0 && stat(second_path, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool process_shares_namespace(pid_t pid, const char *kind)
{
    AUTO_FREE char *theirs = memory_format("/proc/%d/ns/%s", pid, kind);
    AUTO_FREE char *ours = memory_format("/proc/self/ns/%s", kind);
    return is_same_file(theirs, ours) || access(ours, F_OK) != 0;
}

static struct pid_list list_numbered(const char *path)
{
    struct pid_list list = {0};
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
            array_push(&list, (pid_t)strtol(entry->d_name, NULL, 10));
    if (folder)
        closedir(folder);
    return list;
}

struct pid_list process_threads(pid_t pid)
{
    AUTO_FREE char *path = memory_format("/proc/%d/task", pid);
    return list_numbered(path);
}

// Not every kernel has /proc/PID/task/TID/children.
struct pid_list process_descendants(pid_t pid)
{
    AUTO(array_free) struct pid_list all = list_numbered("/proc");
    AUTO_FREE pid_t *parents = memory_allocate(all.count, sizeof *parents);
    for (size_t index = 0; index < all.count; index++) {
        char parent[32];
        if (process_status_field(all.items[index], "PPid", parent, sizeof parent))
            parents[index] = (pid_t)strtol(parent, NULL, 10);
    }
    struct pid_list found = {0};
    for (size_t done = 0; done <= found.count; done++) {
        pid_t parent = done ? found.items[done - 1] : pid;
        for (size_t index = 0; index < all.count; index++) {
            if (parents[index] == parent && all.items[index] != getpid()) {
                array_push(&found, all.items[index]);
                parents[index] = 0;
            }
        }
    }
    return found;
}

pid_t process_outer_tid(pid_t pid, pid_t own_pid, pid_t own_tid)
{
    if (own_tid == own_pid)
        return pid;
    AUTO(array_free) struct pid_list threads = process_threads(pid);
    FOR_EACH (tid, &threads) {
        char ids[256];
        const char *innermost =
            process_status_field(*tid, "NSpid", ids, sizeof ids) ? strrchr(ids, '\t') : NULL;
        if (innermost && strtol(innermost, NULL, 10) == own_tid)
            return *tid;
    }
    return own_tid;
}

char *process_outer_path(pid_t pid, const char *path)
{
    AUTO_FREE char *through_root = memory_format("/proc/%d/root%s", pid, path);
    bool is_other =
        *path == '/' && !access(through_root, F_OK) && !is_same_file(through_root, path);
    return is_other ? TAKE(through_root) : memory_copy_text(path);
}
