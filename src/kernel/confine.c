#include "kernel/confine.h"

#include "analysis/text.h"
#include "base/cleanup.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

// The limit is on processor time, which a busy machine does not use up. The clock on the wall ends
// only a step that waits, as on a header that is a pipe.
#define WALL_TIME_FACTOR 10
#define OUTPUT_LIMIT_BYTES ((rlim_t)1 << 30)

static void set_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max = LESSER(value, limit.rlim_max);
    setrlimit(resource, &limit);
}

static void redirect(int descriptor, const char *path, int flags)
{
    AUTO_CLOSE int fd = open(path, flags | O_CLOEXEC, 0600);
    if (fd < 0 || dup2(fd, descriptor) < 0)
        _exit(126);
}

static rlim_t mapped_bytes(void)
{
    char line[128] = "";
    file_read_line("/proc/self/statm", line, sizeof line);
    return strtoull(line, NULL, 10) * (rlim_t)getpagesize();
}

// The signal tells why a child ended, so it must be one that compilers leave alone: clang catches
// SIGXCPU and may crash in its handler. Timers last through exec but not through fork; the resource
// limit is for what the child starts.
static void limit_time(int64_t seconds)
{
    signal(SIGPROF, SIG_DFL);
    signal(SIGALRM, SIG_DFL);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {seconds}}, NULL);
    alarm((unsigned)seconds * WALL_TIME_FACTOR);
    set_limit(RLIMIT_CPU, (rlim_t)seconds + 5);
}

pid_t confine_fork(const struct job_settings *limits, const char *log_path)
{
    pid_t parent = getpid();
    pid_t child = fork();
    if (child != 0)
        return child;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(126);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    redirect(STDOUT_FILENO, log_path, O_WRONLY | O_CREAT | O_APPEND);
    redirect(STDERR_FILENO, log_path, O_WRONLY | O_APPEND);
    set_limit(RLIMIT_CORE, 0);
    set_limit(RLIMIT_FSIZE, OUTPUT_LIMIT_BYTES);
    set_limit(RLIMIT_AS, mapped_bytes() + (rlim_t)limits->memory_limit_bytes);
    limit_time(limits->time_limit_seconds);
    return 0;
}

void confine_execute(const struct job_settings *limits, const char *const *command)
{
    // Room for the program's own code, which is no part of what the job uses.
    const rlim_t code_bytes = (rlim_t)320 << 20;
    set_limit(RLIMIT_AS, code_bytes + (rlim_t)limits->memory_limit_bytes);
    execv(command[0], (char *const *)command);
    dprintf(STDERR_FILENO, "error: cannot run %s: %m\n", command[0]);
    _exit(127);
}

static const char *first_error(char *log)
{
    const char *last = "";
    for (char *line; (line = text_next_line(&log)); last = *line ? line : last)
        if (strcasestr(line, "error: ") || strstr(line, "error   :") || strstr(line, "fatal   :"))
            return line;
    return last;
}

bool confine_check(const struct job_settings *limits, const char *who, int wait_status,
                   const char *log_path, struct error *error)
{
    if (wait_status == 0)
        return true;
    AUTO(buffer_free) struct buffer log = {0};
    file_read(log_path, SOURCE_LIMIT_BYTES, &log, error);
    int signal_number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    if (signal_number == SIGALRM || signal_number == SIGPROF)
        return fail(error, "%s ran past the limit of %ld s; raise it with --time-limit", who,
                    limits->time_limit_seconds);
    if (strstr(buffer_text(&log), "out of memory") || strstr(buffer_text(&log), "std::bad_alloc"))
        return fail(error, "%s needed more than the limit of %ld MiB; raise it with --memory-limit",
                    who, limits->memory_limit_bytes >> 20);
    const char *cause = first_error(log.data);
    if (signal_number || strstr(cause, "frontend command failed"))
        return fail(error, "%s crashed (%s)%s%s", who,
                    signal_number ? strsignal(signal_number) : "a fault of its own",
                    *cause ? ": " : "", cause);
    return *cause ? fail(error, "%s", cause)
                  : fail(error, "%s failed with status %d", who, WEXITSTATUS(wait_status));
}

bool confine_run(const struct job_settings *limits, const char *const *command,
                 const char *output_path, const char *log_path, struct error *error)
{
    pid_t child = confine_fork(limits, log_path);
    if (child == 0) {
        if (output_path)
            redirect(STDOUT_FILENO, output_path, O_WRONLY | O_CREAT | O_TRUNC);
        confine_execute(limits, command);
    }
    int status;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return fail(error, "cannot run %s: %m", command[0]);
    return confine_check(limits, basename(command[0]), status, log_path, error);
}
