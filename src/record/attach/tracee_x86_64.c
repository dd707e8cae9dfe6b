#include "record/attach/tracee.h"

#include "base/clock.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

#define RED_ZONE_BYTES 128
#define OWN_STACK_BYTES ((uint64_t)256 << 10)
#define SYSCALL_BYTES 2
#define SYSCALL_STOP (SIGTRAP | 0x80)
#define DIRECTION_FLAG 0x400
#define FOREVER_NS (3600 * NS_PER_SECOND)

// The kernel's own codes for a call that it will restart.
#define RESTART_FIRST 512
#define RESTART_UNLESS_HANDLED 514
#define RESTART_LAST 516

bool tracee_read(pid_t tid, uint64_t address, void *data, size_t size)
{
    return process_vm_readv(tid, &(struct iovec){data, size}, 1,
                            &(struct iovec){(void *)address, size}, 1, 0) == (ssize_t)size;
}

bool tracee_write(pid_t tid, uint64_t address, const void *data, size_t size)
{
    return process_vm_writev(tid, &(struct iovec){(void *)data, size}, 1,
                             &(struct iovec){(void *)address, size}, 1, 0) == (ssize_t)size;
}

uint64_t tracee_find_trap(pid_t pid, uint64_t function)
{
    char code[96];
    const char *found = tracee_read(pid, function, code, sizeof code)
                            ? memmem(code, sizeof code, "\x0f\x05", SYSCALL_BYTES)
                            : NULL;
    return found ? function + (uint64_t)(found - code) : 0;
}

// The wait status of its next stop; 0 where it has gone, -1 where time ran out. SIGCHLD is blocked.
static int await_stop(pid_t tid, int64_t deadline_ns)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    for (int status;;) {
        // A first thread's death is told only once the other traced threads have been waited for.
        siginfo_t other = {0};
        if (!waitid(P_ALL, 0, &other, WEXITED | WNOHANG | WNOWAIT | __WALL) && other.si_pid &&
            other.si_pid != tid && other.si_code != CLD_TRAPPED)
            waitpid(other.si_pid, NULL, __WALL);
        pid_t found = waitpid(tid, &status, __WALL | WNOHANG);
        if (found)
            return found > 0 && WIFSTOPPED(status) ? status : 0;
        int64_t left_ns = deadline_ns - clock_now_ns();
        if (left_ns <= 0)
            return -1;
        struct timespec timeout =
            clock_timespec(left_ns < 10 * NS_PER_MS ? left_ns : 10 * NS_PER_MS);
        sigtimedwait(&child, NULL, &timeout);
    }
}

// The signal to pass on when resuming from this stop.
static long signal_of(int status)
{
    return status >> 16 || WSTOPSIG(status) == SYSCALL_STOP ? 0 : WSTOPSIG(status);
}

// Brings it to a stop on the kernel's way out, the only place from which a system call restarts.
static int interrupt(pid_t tid, bool is_stopped)
{
    ptrace(PTRACE_INTERRUPT, tid, 0, 0);
    if (is_stopped)
        ptrace(PTRACE_CONT, tid, 0, 0);
    int status;
    while ((status = await_stop(tid, clock_now_ns() + FOREVER_NS)) > 0 &&
           status >> 16 != PTRACE_EVENT_STOP) {
        ptrace(PTRACE_INTERRUPT, tid, 0, 0);
        ptrace(PTRACE_CONT, tid, 0, signal_of(status));
    }
    return status;
}

bool tracee_stop(struct tracee *tracee, pid_t tid, uint64_t trap)
{
    tracee->tid = tid;
    tracee->trap = trap;
    tracee->extended_bytes = 0;
    tracee->started_tid = 0;
    tracee->own_stack = 0;
    if (ptrace(PTRACE_SEIZE, tid, 0, PTRACE_O_TRACESYSGOOD) != 0)
        return false;
    int status = interrupt(tid, false);
    if (status <= 0 || WSTOPSIG(status) != SIGTRAP ||
        ptrace(PTRACE_GETREGS, tid, 0, &tracee->saved)) {
        ptrace(PTRACE_DETACH, tid, 0, 0);
        errno = status <= 0 ? ESRCH : EAGAIN;
        return false;
    }
    // A few calls, epoll_wait among them, fail with EINTR for a mere stop.
    struct user_regs_struct *saved = &tracee->saved;
    if ((long)saved->orig_rax >= 0 && saved->orig_rax != SYS_close && (long)saved->rax == -EINTR)
        saved->rax = (unsigned long)-RESTART_UNLESS_HANDLED;
    return true;
}

uint64_t tracee_address(const struct tracee *tracee)
{
    return tracee->saved.rip;
}

long tracee_blocked_call(const struct tracee *tracee, uint64_t *second_argument)
{
    long code = -(long)tracee->saved.rax;
    *second_argument = tracee->saved.rsi;
    return code >= RESTART_FIRST && code <= RESTART_LAST ? (long)tracee->saved.orig_rax : -1;
}

uint64_t tracee_push(struct tracee *tracee, const void *data, size_t size)
{
    tracee->free_stack = (tracee->free_stack - size) & ~(uint64_t)15;
    return tracee_write(tracee->tid, tracee->free_stack, data, size) ? tracee->free_stack : 0;
}

// Signals are blocked, so that no handler runs on top of our call; a thread that it starts inherits
// that.
static bool save_the_rest(struct tracee *tracee)
{
    struct iovec extended = {tracee->extended, sizeof tracee->extended};
    uint64_t all = UINT64_MAX;
    if (ptrace(PTRACE_GETREGSET, tracee->tid, NT_X86_XSTATE, &extended) ||
        ptrace(PTRACE_GETSIGMASK, tracee->tid, sizeof all, &tracee->saved_mask) ||
        ptrace(PTRACE_SETOPTIONS, tracee->tid, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE) ||
        ptrace(PTRACE_SETSIGMASK, tracee->tid, sizeof all, &all))
        return false;
    tracee->extended_bytes = extended.iov_len;
    return true;
}

// Runs it to the trap, turns that system call into a harmless one, and leaves it stopped after it.
// With `stack` 0, any arrival counts.
static bool run_to_trap(struct tracee *tracee, uint64_t stack, int64_t deadline_ns,
                        struct user_regs_struct *registers)
{
    pid_t tid = tracee->tid;
    for (long signal = 0; ptrace(PTRACE_SYSCALL, tid, 0, signal) == 0;) {
        int status = await_stop(tid, deadline_ns);
        if (status < 0)
            interrupt(tid, false);
        if (status <= 0)
            return false;
        signal = signal_of(status);
        // Passed on, a fault of ours would kill the process.
        if (signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGSYS)
            return false;
        unsigned long started;
        if (status >> 16 == PTRACE_EVENT_CLONE && !ptrace(PTRACE_GETEVENTMSG, tid, 0, &started))
            tracee->started_tid = (pid_t)started;
        if (WSTOPSIG(status) != SYSCALL_STOP || ptrace(PTRACE_GETREGS, tid, 0, registers) ||
            registers->rip != tracee->trap + SYSCALL_BYTES || (stack && registers->rsp != stack))
            continue;
        ptrace(PTRACE_POKEUSER, tid, offsetof(struct user_regs_struct, orig_rax), SYS_getpid);
        return !ptrace(PTRACE_SYSCALL, tid, 0, 0) &&
               await_stop(tid, clock_now_ns() + FOREVER_NS) > 0;
    }
    return false;
}

// Needs no stack. Gives the result, or a negative error number.
static long make_system_call(struct tracee *tracee, long number, uint64_t address)
{
    struct user_regs_struct registers = tracee->saved;
    registers.rip = tracee->trap;
    registers.rax = (uint64_t)number;
    registers.orig_rax = UINT64_MAX;
    registers.rdi = address;
    registers.rsi = OWN_STACK_BYTES;
    registers.rdx = PROT_READ | PROT_WRITE;
    registers.r10 = MAP_PRIVATE | MAP_ANONYMOUS;
    registers.r8 = UINT64_MAX;
    registers.r9 = 0;
    int status = ptrace(PTRACE_SETREGS, tracee->tid, 0, &registers) == 0 ? SYSCALL_STOP << 8 : 0;
    for (int stops = 0; status > 0 && stops < 2; stops += WSTOPSIG(status) == SYSCALL_STOP) {
        ptrace(PTRACE_SYSCALL, tracee->tid, 0, signal_of(status));
        status = await_stop(tracee->tid, clock_now_ns() + FOREVER_NS);
    }
    return status > 0 && !ptrace(PTRACE_GETREGS, tracee->tid, 0, &registers) ? (long)registers.rax
                                                                             : -ESRCH;
}

bool tracee_add_stack(struct tracee *tracee)
{
    long stack = save_the_rest(tracee) ? make_system_call(tracee, SYS_mmap, 0) : -ESRCH;
    tracee->own_stack = stack > 0 ? (uint64_t)stack : 0;
    tracee->free_stack = tracee->own_stack + OWN_STACK_BYTES;
    return stack > 0;
}

bool tracee_call(struct tracee *tracee, uint64_t function,
                 const uint64_t arguments[TRACEE_ARGUMENT_LIMIT], int64_t timeout_ns,
                 uint64_t *result)
{
    uint64_t stack = tracee->free_stack & ~(uint64_t)15;
    struct user_regs_struct registers = tracee->saved;
    registers.rip = function;
    registers.rsp = stack - sizeof tracee->trap;
    registers.rdi = arguments[0];
    registers.rsi = arguments[1];
    registers.rdx = arguments[2];
    registers.rcx = arguments[3];
    registers.rax = 0;
    registers.orig_rax = UINT64_MAX;
    registers.eflags &= ~(uint64_t)DIRECTION_FLAG;
    if ((!tracee->extended_bytes && !save_the_rest(tracee)) ||
        !tracee_write(tracee->tid, registers.rsp, &tracee->trap, sizeof tracee->trap) ||
        ptrace(PTRACE_SETREGS, tracee->tid, 0, &registers) != 0 ||
        !run_to_trap(tracee, stack, clock_now_ns() + timeout_ns, &registers))
        return false;
    *result = registers.orig_rax;
    return true;
}

bool tracee_adopt(struct tracee *tracee, pid_t tid, uint64_t trap)
{
    *tracee = (struct tracee){.tid = tid, .trap = trap};
    struct user_regs_struct *saved = &tracee->saved;
    int64_t deadline_ns = clock_now_ns() + FOREVER_NS;
    uint64_t return_address;
    if (await_stop(tid, deadline_ns) <= 0 || !run_to_trap(tracee, 0, deadline_ns, saved) ||
        !tracee_read(tid, saved->rsp, &return_address, sizeof return_address))
        return false;
    tracee->free_stack = saved->rsp - RED_ZONE_BYTES;
    saved->rip = return_address;
    saved->rsp += sizeof return_address;
    saved->rax = 0;
    saved->orig_rax = UINT64_MAX;
    return true;
}

void tracee_release(struct tracee *tracee)
{
    pid_t tid = tracee->tid;
    if (tracee->extended_bytes) {
        if (tracee->own_stack)
            make_system_call(tracee, SYS_munmap, tracee->own_stack);
        interrupt(tid, true);
        ptrace(PTRACE_SETREGSET, tid, NT_X86_XSTATE,
               &(struct iovec){tracee->extended, tracee->extended_bytes});
        ptrace(PTRACE_SETSIGMASK, tid, sizeof tracee->saved_mask, &tracee->saved_mask);
    }
    ptrace(PTRACE_SETREGS, tid, 0, &tracee->saved);
    ptrace(PTRACE_DETACH, tid, 0, 0);
}
