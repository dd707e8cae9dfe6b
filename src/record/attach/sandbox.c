#include "record/attach/sandbox.h"

#include "base/process.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REMEDY "record it with --no-opencl, or start it outside its sandbox"

#define THREAD_FLAGS                                                                               \
    (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SYSVSEM | CLONE_SIGHAND | CLONE_THREAD |            \
     CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID)

// clang-format off
#define NEEDED(name, ...) {#name, SYS_##name, __VA_ARGS__}
static const struct needed_call {
    const char *name;
    int number;
    uint64_t first_argument;
} needed_calls[] = {
    NEEDED(mmap), NEEDED(munmap), NEEDED(mprotect), NEEDED(madvise), NEEDED(getpid), NEEDED(getppid),
    NEEDED(gettid), NEEDED(clone3), NEEDED(clone, THREAD_FLAGS), NEEDED(rseq), NEEDED(set_robust_list),
    NEEDED(exit), NEEDED(rt_sigprocmask), NEEDED(futex), NEEDED(sched_yield), NEEDED(openat),
    NEEDED(read), NEEDED(newfstatat), NEEDED(readlink), NEEDED(access), NEEDED(close),
    NEEDED(memfd_create), NEEDED(ftruncate), NEEDED(fcntl), NEEDED(prlimit64),
    NEEDED(prctl, PR_GET_NAME), NEEDED(prctl, PR_SET_NAME), NEEDED(socket, AF_UNIX), NEEDED(connect),
    NEEDED(sendmsg), NEEDED(recvmsg), NEEDED(poll),
};
// clang-format on

static bool is_taken(const struct sock_filter *jump, uint32_t value)
{
    switch (BPF_OP(jump->code)) {
    case BPF_JEQ:
        return value == jump->k;
    case BPF_JGT:
        return value > jump->k;
    case BPF_JGE:
        return value >= jump->k;
    default:
        return value & jump->k;
    }
}

// Knows the instructions that filter generators use; any other counts as a kill.
static uint32_t verdict_of(const struct sock_filter *filter, size_t count,
                           const struct needed_call *call)
{
    struct seccomp_data data = {call->number, AUDIT_ARCH_X86_64, .args = {call->first_argument}};
    uint32_t value = 0;
    for (size_t index = 0; index < count; index++) {
        const struct sock_filter *step = &filter[index];
        if (step->code == (BPF_RET | BPF_K))
            return step->k & SECCOMP_RET_ACTION_FULL;
        if (step->code == (BPF_LD | BPF_W | BPF_ABS) && step->k <= sizeof data - sizeof value)
            memcpy(&value, (const char *)&data + step->k, sizeof value);
        else if (step->code == (BPF_ALU | BPF_AND | BPF_K))
            value &= step->k;
        else if (step->code == (BPF_JMP | BPF_JA))
            index += step->k;
        else if (BPF_CLASS(step->code) == BPF_JMP && BPF_SRC(step->code) == BPF_K)
            index += is_taken(step, value) ? step->jt : step->jf;
        else
            break;
    }
    return SECCOMP_RET_KILL_PROCESS;
}

static long filter_count(pid_t tid)
{
    char value[32];
    if (!process_status_field(tid, "Seccomp", value, sizeof value) || strcmp(value, "0") == 0)
        return 0;
    return process_status_field(tid, "Seccomp_filters", value, sizeof value)
               ? GREATER(strtol(value, NULL, 10), 1)
               : 1;
}

bool sandbox_allows_agent(pid_t pid, pid_t tid, struct error *error)
{
    // As many as we have ourselves are those of a container that we are both in.
    long count = filter_count(tid);
    if (count <= filter_count(getpid()))
        return true;
    static struct sock_filter filter[BPF_MAXINSNS];
    for (long index = 0; index < count; index++) {
        long length = ptrace(PTRACE_SECCOMP_GET_FILTER, tid, index, filter);
        if (length < 0)
            return fail_with_remedy(error, "run hetscope as root; or " REMEDY,
                                    "process %d is in a seccomp sandbox whose rules cannot be "
                                    "read, and attaching might kill it",
                                    pid);
        for (size_t call = 0; call < LENGTH(needed_calls); call++) {
            uint32_t verdict = verdict_of(filter, (size_t)length, &needed_calls[call]);
            if (verdict == SECCOMP_RET_KILL_PROCESS || verdict == SECCOMP_RET_KILL_THREAD ||
                verdict == SECCOMP_RET_TRAP)
                return fail_with_remedy(
                    error, REMEDY,
                    "process %d is in a seccomp sandbox that would kill it for the agent's %s", pid,
                    needed_calls[call].name);
        }
    }
    return true;
}
