#include "record/launch.h"

#include "base/array.h"
#include "base/cleanup.h"
#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127
};

static bool is_runnable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static char *search_path(const char *name)
{
    const char *setting = getenv("PATH");
    AUTO_FREE char *folders = memory_copy_text(setting ? setting : "/bin:/usr/bin");
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
        AUTO_FREE char *path = memory_format("%s/%s", *folder ? folder : ".", name);
        if (is_runnable(path))
            return TAKE(path);
    }
    return NULL;
}

bool launch_find_program(const char *name, char **path, int *exit_status, struct error *error)
{
    bool has_folder = strchr(name, '/');
    *path = !has_folder ? search_path(name) : is_runnable(name) ? memory_copy_text(name) : NULL;
    if (*path)
        return true;
    bool exists = access(name, F_OK) == 0;
    *exit_status = has_folder && exists ? STATUS_CANNOT_RUN : STATUS_NOT_FOUND;
    if (has_folder && exists)
        return fail_with_remedy(error, "name an executable file, or allow this one with chmod +x",
                                "cannot run %s: it is not an executable file", name);
    if (has_folder)
        return fail_with_remedy(error, "check the path", "cannot run %s: program not found", name);
    return fail_with_remedy(error,
                            exists ? "put ./ before a program in the current folder"
                                   : "check the name, or give its path",
                            "cannot run %s: program not found in PATH", name);
}

static bool is_overridden(const char *variable, char *const *additions, size_t addition_count)
{
    for (size_t index = 0; index < addition_count; index++)
        if (strncmp(variable, additions[index], strcspn(additions[index], "=") + 1) == 0)
            return true;
    return false;
}

static void __attribute__((noreturn))
run_child(int channel, char **command, char **environment, const sigset_t *signal_mask)
{
    char go;
    if (TEMP_FAILURE_RETRY(read(channel, &go, 1)) != 1)
        _exit(STATUS_CANNOT_RUN);
    sigprocmask(SIG_SETMASK, signal_mask, NULL);
    execvpe(command[0], command, environment);
    int cause = errno;
    send(channel, &cause, sizeof cause, MSG_NOSIGNAL);
    _exit(STATUS_CANNOT_RUN);
}

bool launch_fork(struct launch *launch, char **command, char *const *additions,
                 size_t addition_count, const sigset_t *signal_mask, struct error *error)
{
    AUTO(array_free) ARRAY(char *) environment = {0};
    for (char **variable = environ; *variable; variable++)
        if (!is_overridden(*variable, additions, addition_count))
            array_push(&environment, *variable);
    for (size_t index = 0; index <= addition_count; index++)
        array_push(&environment, index < addition_count ? additions[index] : NULL);
    int channels[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channels) != 0)
        return fail(error, "cannot start %s: %m", command[0]);
    *launch = (struct launch){command, fork(), channels[0]};
    if (launch->pid <= 0)
        close(channels[0]);
    if (launch->pid == 0)
        run_child(channels[1], command, environment.items, signal_mask);
    close(channels[1]);
    return launch->pid > 0 || fail(error, "cannot start %s: %m", command[0]);
}

bool launch_release(struct launch *launch, struct error *error)
{
    int cause = 0;
    send(launch->channel, "", 1, MSG_NOSIGNAL);
    if (TEMP_FAILURE_RETRY(read(launch->channel, &cause, sizeof cause)) <= 0) {
        close(launch->channel);
        return true;
    }
    launch_cancel(launch);
    return fail_with_remedy(error,
                            cause == ENOENT ? "install the interpreter that it names"
                                            : "check that it runs without hetscope",
                            "cannot run %s: %s", launch->command[0], strerror(cause));
}

void launch_cancel(struct launch *launch)
{
    shutdown(launch->channel, SHUT_RDWR);
    close(launch->channel);
    while (waitpid(launch->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}

bool launch_reap(pid_t pid, int *wait_status)
{
    // A stop is reported too, while a thread of ours samples the program through ptrace.
    return waitpid(pid, wait_status, WNOHANG) > 0 && !WIFSTOPPED(*wait_status);
}

int launch_exit_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

void launch_block_signals(sigset_t *blocked, sigset_t *original_mask)
{
    static const int numbers[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    sigemptyset(blocked);
    for (size_t index = 0; index < LENGTH(numbers); index++)
        sigaddset(blocked, numbers[index]);
    sigprocmask(SIG_BLOCK, blocked, original_mask);
}

void launch_pass_on(pid_t pid, const siginfo_t *signal)
{
    if (signal->si_code != SI_KERNEL || getpgid(pid) != getpgrp())
        kill(pid, signal->si_signo);
}
