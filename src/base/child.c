#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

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
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
    int cause = posix_spawnp(pid, command[0], &actions, &attributes, (char **)command, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return !cause || fail(error, "cannot start %s: %s", command[0], strerror(cause));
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
