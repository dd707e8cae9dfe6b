#include "record/subject.h"

#include "base/cleanup.h"
#include "base/memory.h"
#include "base/process.h"
#include "record/launch.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

static bool check_running(int64_t number, char **name, struct error *error)
{
    pid_t pid = (pid_t)number;
    char value[256];
    if (number > INT_MAX || !process_is_running(pid))
        return fail_with_remedy(error, "find its id with `pgrep -a NAME`",
                                "there is no such process: %lld", (long long)number);
    if (process_status_field(pid, "Tgid", value, sizeof value) && strtol(value, NULL, 10) != pid)
        return fail_with_remedy(error, "give the process's id", "%d is a thread of process %s", pid,
                                value);
    if (pid == getpid())
        return fail_usage(error, "hetscope cannot attach to itself");
    if (kill(pid, 0) != 0 && errno == EPERM)
        return fail_with_remedy(error, "run hetscope as that user, or as root",
                                "no permission: process %d belongs to another user", pid);
    *name = memory_copy_text(process_status_field(pid, "Name", value, sizeof value) ? value
                                                                                    : "process");
    for (char *letter = *name; *letter; letter++)
        if (strchr("/\\ ", *letter) || (unsigned char)*letter < ' ' ||
            (letter == *name && strchr("-.", *letter)))
            *letter = '_';
    return true;
}

bool subject_check(const struct record_settings *settings, char **name, int *exit_status,
                   struct error *error)
{
    if (settings->pid)
        return check_running(settings->pid, name, error);
    *name = memory_copy_text(settings->command ? basename(settings->command[0]) : "system");
    AUTO_FREE char *path = NULL;
    return !settings->command ||
           launch_find_program(settings->command[0], &path, exit_status, error);
}
