#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int spawn(const char *path, const char *const *command, posix_spawn_file_actions_t *actions,
                 short flags, pid_t *pid)
{
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, (short)(POSIX_SPAWN_SETSIGMASK | flags));
    int cause = posix_spawnp(pid, path, actions, &attributes, (char **)command, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(actions);
    return cause;
}

bool child_start(const char *const *command, int output_fd, pid_t *pid, struct error *error)
{
    return child_start_with_errors(command, output_fd, STDERR_FILENO, pid, error);
}

bool child_start_with_errors(const char *const *command, int output_fd, int errors_fd, pid_t *pid,
                             struct error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    if (errors_fd != STDERR_FILENO)
        posix_spawn_file_actions_adddup2(&actions, errors_fd, STDERR_FILENO);
    int cause = spawn(command[0], command, &actions, POSIX_SPAWN_SETSID, pid);
    return !cause || fail(error, "cannot start %s: %s", command[0], strerror(cause));
}

bool child_start_self(const char *argument, const int *fds, int fd_count, pid_t *pid,
                      struct error *error)
{
    // They go by way of higher numbers, since one may stand where another is to go.
    int spare_fd = CHILD_FIRST_FD + fd_count;
    for (int index = 0; index < fd_count; index++)
        spare_fd = GREATER(spare_fd, fds[index] + 1);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int index = 0; index < fd_count; index++)
        posix_spawn_file_actions_adddup2(&actions, fds[index], spare_fd + index);
    for (int index = 0; index < fd_count; index++)
        posix_spawn_file_actions_adddup2(&actions, spare_fd + index, CHILD_FIRST_FD + index);
    posix_spawn_file_actions_addclosefrom_np(&actions, CHILD_FIRST_FD + fd_count);
    for (int fd = 0; fd < CHILD_FIRST_FD; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    const char *const command[] = {program_invocation_short_name, argument, NULL};
    int cause = spawn("/proc/self/exe", command, &actions, 0, pid);
    return !cause || fail(error, "cannot start a process: %s", strerror(cause));
}

bool child_run(const char *const *command, int output_fd, struct error *error)
{
    pid_t pid;
    int status;
    if (!child_start(command, output_fd, &pid, error))
        return false;
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) != pid || status)
        return fail_with_remedy(error, "its own message is in the terminal", "`%s %s` failed",
                                basename(command[0]), command[1] ?: "");
    return true;
}
