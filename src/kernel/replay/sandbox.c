#include "kernel/replay/sandbox.h"

#include "kernel/replay/group.h"

#include <errno.h>
#include <malloc.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define NO_FILTER 4

// The checks in the compiled code are what confines a kernel. This is for a fault in those.
static bool restrict_system_calls(void)
{
    // clang-format off
    static const int allowed[] = {
        SCMP_SYS(brk), SCMP_SYS(mmap), SCMP_SYS(munmap), SCMP_SYS(mremap), SCMP_SYS(mprotect),
        SCMP_SYS(madvise), SCMP_SYS(memfd_create), SCMP_SYS(ftruncate),
        SCMP_SYS(read), SCMP_SYS(write), SCMP_SYS(pread64), SCMP_SYS(pwrite64), SCMP_SYS(lseek),
        SCMP_SYS(close), SCMP_SYS(poll), SCMP_SYS(ppoll), SCMP_SYS(pipe2),
        SCMP_SYS(sendto), SCMP_SYS(recvfrom), SCMP_SYS(sendmsg), SCMP_SYS(recvmsg),
        SCMP_SYS(clone), SCMP_SYS(clone3), SCMP_SYS(wait4), SCMP_SYS(exit), SCMP_SYS(exit_group),
        SCMP_SYS(futex), SCMP_SYS(rseq), SCMP_SYS(set_robust_list), SCMP_SYS(sched_yield),
        SCMP_SYS(sched_getaffinity), SCMP_SYS(getpid), SCMP_SYS(gettid), SCMP_SYS(getrandom),
        SCMP_SYS(rt_sigaction), SCMP_SYS(rt_sigprocmask), SCMP_SYS(rt_sigreturn),
        SCMP_SYS(sigaltstack), SCMP_SYS(clock_gettime), SCMP_SYS(clock_nanosleep),
    };
    // clang-format on
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int status = filter ? 0 : -1;
    for (size_t index = 0; index < LENGTH(allowed); index++)
        status = status ?: seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed[index], 0);
    status = status ?: seccomp_load(filter);
    seccomp_release(filter);
    return status == 0;
}

pid_t sandbox_fork(void)
{
    pid_t parent = getpid();
    pid_t child = fork();
    if (child != 0)
        return child;
    // A thread's own heap would start with a huge page, which takes longer to clear than a small
    // dispatch to run.
    mallopt(M_ARENA_MAX, 1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent || !restrict_system_calls())
        _exit(NO_FILTER);
    return 0;
}

bool sandbox_wait(pid_t child, struct error *error)
{
    int status;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return fail(error, "cannot start the replay: %m");
    if (status == 0)
        return true;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGILL)
        return fail(error, "the kernel reached a trap, or code that it calls unreachable");
    if (WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL
                            : WEXITSTATUS(status) == GROUP_OUT_OF_MEMORY)
        return fail_with_remedy(error, "use a smaller case", "the replay ran out of memory");
    if (WIFSIGNALED(status))
        return fail(error, "the replay crashed: %s", strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) == NO_FILTER)
        return fail(error, "the replay cannot be confined: this system refuses seccomp filters");
    return fail(error, "the replay ended with status %d", WEXITSTATUS(status));
}
