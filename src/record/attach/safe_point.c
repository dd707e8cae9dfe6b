#include "record/attach/safe_point.h"

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "record/attach/sandbox.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>

// Calls in which a program waits for the world, holding none of the C library's locks that matter.
// A plain futex wait is not among them: that is how a thread waits for a lock inside malloc.
static bool is_idle_call(long number, uint64_t second_argument)
{
    static const long calls[] = {
        SYS_read,        SYS_readv,        SYS_recvmsg,  SYS_accept,          SYS_accept4,
        SYS_poll,        SYS_ppoll,        SYS_select,   SYS_pselect6,        SYS_epoll_wait,
        SYS_epoll_pwait, SYS_epoll_pwait2, SYS_pause,    SYS_nanosleep,       SYS_clock_nanosleep,
        SYS_wait4,       SYS_waitid,       SYS_recvfrom, SYS_rt_sigtimedwait, SYS_restart_syscall,
    };
    for (size_t index = 0; index < LENGTH(calls); index++)
        if (number == calls[index])
            return true;
    return number == SYS_futex && (second_argument & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
}

// In order of choice. A thread that waits on a condition loses nothing at all by being stopped,
// where a stop may restart another call's timeout or cut a transfer short.
enum prospect {
    WAITS_ON_CONDITION,
    IS_IDLE,
    IS_RUNNING,
    WOULD_RESTART_TIMEOUT,
    IS_UNFIT
};

static enum prospect prospect_of(pid_t pid, pid_t tid)
{
    AUTO_FREE char *path = memory_format("/proc/%d/task/%d/syscall", pid, tid);
    char line[256];
    // An allocator's own threads, and our service thread, which may be ending.
    if (!process_status_field(tid, "Name", line, sizeof line) || strstr(line, "alloc") ||
        strcmp(line, "hetscope") == 0)
        return IS_UNFIT;
    if (!file_read_line(path, line, sizeof line) || strcmp(line, "running") == 0)
        return IS_RUNNING;
    char *rest;
    long number = strtol(line, &rest, 10);
    strtoull(rest, &rest, 16);
    if (!is_idle_call(number, strtoull(rest, NULL, 16)))
        return IS_UNFIT;
    if (number == SYS_epoll_wait || number == SYS_epoll_pwait || number == SYS_epoll_pwait2 ||
        number == SYS_rt_sigtimedwait)
        return WOULD_RESTART_TIMEOUT;
    return number == SYS_futex ? WAITS_ON_CONDITION : IS_IDLE;
}

static bool is_safe(struct image *image, const struct tracee *tracee)
{
    uint64_t second_argument;
    long number = tracee_blocked_call(tracee, &second_argument);
    if (number >= 0 && image_is_in_libc(image, tracee_address(tracee)))
        return is_idle_call(number, second_argument);
    return image_is_ordinary_code(image, tracee_address(tracee));
}

static bool explain_refusal(pid_t pid, pid_t tid, struct error *error)
{
    int cause = errno;
    char value[32];
    if (cause == EAGAIN)
        return fail_with_remedy(error, "continue it with `kill -CONT`", "process %d is stopped",
                                pid);
    if (process_status_field(tid, "TracerPid", value, sizeof value) && strcmp(value, "0") != 0)
        return fail_with_remedy(error, "detach that debugger or tracer first",
                                "process %d is already traced by process %s", pid, value);
    if (file_read_line("/proc/sys/kernel/yama/ptrace_scope", value, sizeof value) &&
        strcmp(value, "0") != 0)
        return fail_with_remedy(
            error, "run hetscope as root, or start the program under `hetscope record`",
            "Yama (kernel.yama.ptrace_scope = %s) forbids attaching to process %d", value, pid);
    return fail_with_remedy(error,
                            "run hetscope as root; in a container, add the SYS_PTRACE capability",
                            "no permission to attach to process %d: %s", pid, strerror(cause));
}

enum search {
    FOUND,
    NOT_YET,
    REFUSED
};

static enum search try_each_thread(struct safe_point *point, struct error *error)
{
    pid_t pid = point->image.pid;
    AUTO(array_free) struct pid_list threads = process_threads(pid);
    for (enum prospect wanted = 0; wanted < IS_UNFIT; wanted++) {
        FOR_EACH (tid, &threads) {
            if (prospect_of(pid, *tid) != wanted)
                continue;
            point->stopped_ns = clock_now_ns();
            if (!tracee_stop(&point->tracee, *tid, point->trap)) {
                // A thread that is ending refuses too.
                if (errno == ESRCH || !process_is_running(*tid))
                    continue;
                explain_refusal(pid, *tid, error);
                return REFUSED;
            }
            bool is_found =
                is_safe(&point->image, &point->tracee) && process_image_id(pid) == point->image_id;
            if (is_found && sandbox_allows_agent(pid, *tid, error))
                return FOUND;
            tracee_release(&point->tracee);
            if (is_found)
                return REFUSED;
        }
    }
    error_set(error, false, "try again, or start the program under `hetscope record`",
              "no thread of process %d reached a point where attaching is safe", pid);
    return NOT_YET;
}

// A process that has only just started may be about to exec, or still be loading its C library.
static enum search read_image(pid_t pid, struct safe_point *point, struct error *error)
{
    uint64_t image_id = process_image_id(pid);
    if (point->trap && image_id == point->image_id)
        return FOUND;
    image_free(&point->image);
    point->image_id = image_id;
    point->trap = 0;
    if (!image_read(pid, &point->image, error)) {
        explain_refusal(pid, pid, error);
        return REFUSED;
    }
    if (image_has_thread_sanitizer(&point->image)) {
        error_set(error, false, "start the program under `hetscope record`",
                  "process %d is built with -fsanitize=thread, which an attach would crash", pid);
        return REFUSED;
    }
    if (image_find_libc(&point->image, error) &&
        !(point->trap = tracee_find_trap(pid, point->image.functions[LIBC_SYSCALL]))) {
        bool is_forbidden = errno == EPERM;
        explain_refusal(pid, pid, error);
        return is_forbidden ? REFUSED : NOT_YET;
    }
    return point->trap ? FOUND : NOT_YET;
}

bool safe_point_stop(pid_t pid, int64_t deadline_ns, struct safe_point *point, struct error *error)
{
    enum search search = NOT_YET;
    for (; search == NOT_YET && clock_now_ns() < deadline_ns; usleep(200)) {
        char state[32];
        if (!process_is_running(pid))
            return fail(error, "process %d has exited", pid);
        if (process_status_field(pid, "State", state, sizeof state) && strchr("Tt", *state)) {
            errno = *state == 'T' ? EAGAIN : EPERM;
            return explain_refusal(pid, pid, error);
        }
        if ((search = read_image(pid, point, error)) == FOUND &&
            (search = try_each_thread(point, error)) == FOUND)
            return true;
    }
    return false;
}
