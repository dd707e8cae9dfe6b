#include "base/process.h"

#include "base/cleanup.h"
#include "base/memory.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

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

pid_t process_outer_tid(pid_t pid, pid_t own_pid, pid_t own_tid)
{
    if (own_tid == own_pid)
        return pid;
    AUTO_FREE char *path = memory_format("/proc/%d/task", pid);
    DIR *tasks = opendir(path);
    pid_t found = own_tid;
    for (const struct dirent *entry; tasks && (entry = readdir(tasks));) {
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        char ids[256];
        const char *innermost =
            tid && process_status_field(tid, "NSpid", ids, sizeof ids) ? strrchr(ids, '\t') : NULL;
        if (innermost && strtol(innermost, NULL, 10) == own_tid)
            found = tid;
    }
    if (tasks)
        closedir(tasks);
    return found;
}

char *process_outer_path(pid_t pid, const char *path)
{
    AUTO_FREE char *through_root = memory_format("/proc/%d/root%s", pid, path);
    bool is_other =
        *path == '/' && !access(through_root, F_OK) && !is_same_file(through_root, path);
    return is_other ? TAKE(through_root) : memory_copy_text(path);
}
