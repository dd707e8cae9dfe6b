#include "record/attach/inject.h"

#include "base/child.h"
#include "base/cleanup.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "protocol/attach.h"
#include "record/attach/safe_point.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define SAFE_POINT_PATIENCE_NS (5 * NS_PER_SECOND)
#define BORROWING_PATIENCE_NS (10 * NS_PER_SECOND)
// Our own thread cannot be waiting for itself, and a dlopen left half-done would hold a lock.
#define LOADING_PATIENCE_NS (3600 * NS_PER_SECOND)
#define AGENT_LIMIT_BYTES ((size_t)64 << 20)
#define AGAIN_REMEDY "try again, or start the program under `hetscope record`"

struct order {
    pid_t pid;
    struct recorder_address address;
    char agent_path[PATH_MAX];
};

struct outcome {
    bool succeeded;
    int64_t paused_ns;
    struct error error;
};

struct injection {
    struct safe_point point;
    int64_t patience_ns;
    bool is_broken; // a call did not return, and no more are made
};

static uint64_t call_address(struct injection *injection, uint64_t function,
                             const uint64_t *arguments)
{
    uint64_t result = 0;
    injection->is_broken =
        injection->is_broken || !tracee_call(&injection->point.tracee, function, arguments,
                                             injection->patience_ns, &result);
    return result;
}

#define CALL(injection, function, ...)                                                             \
    call_address(injection, (injection)->point.image.functions[LIBC_##function],                   \
                 (const uint64_t[TRACEE_ARGUMENT_LIMIT]){__VA_ARGS__})

static uint64_t push_text(struct injection *injection, const char *text)
{
    return tracee_push(&injection->point.tracee, text, strlen(text) + 1);
}

// Gives the new thread's id, or 0.
static pid_t start_thread(struct injection *injection)
{
    struct tracee *tracee = &injection->point.tracee;
    int saved_errno;
    injection->patience_ns = BORROWING_PATIENCE_NS;
    uint64_t handle =
        tracee_add_stack(tracee) ? tracee_push(tracee, &(uint64_t){0}, sizeof(uint64_t)) : 0;
    uint64_t errno_address = handle ? CALL(injection, ERRNO_LOCATION, 0) : 0;
    if (errno_address &&
        tracee_read(tracee->tid, errno_address, &saved_errno, sizeof saved_errno)) {
        CALL(injection, PTHREAD_CREATE, handle, 0, tracee->trap, 0);
        tracee_write(tracee->tid, errno_address, &saved_errno, sizeof saved_errno);
    }
    tracee_release(tracee);
    return tracee->started_tid;
}

static bool open_library(struct injection *injection, const char *path)
{
    // Global, so that the libraries loaded later announce themselves to it.
    return CALL(injection, DLOPEN, push_text(injection, path), RTLD_NOW | RTLD_GLOBAL);
}

// For a process that cannot see or read our file: one in a container, or another user's.
static bool open_copy(struct injection *injection, const char *agent_path, struct error *error)
{
    AUTO(buffer_free) struct buffer agent = {0};
    if (!file_read(agent_path, AGENT_LIMIT_BYTES, &agent, error))
        return false;
    int number = (int)CALL(injection, SYSCALL, SYS_memfd_create,
                           push_text(injection, "hetscope-agent"), MFD_CLOEXEC);
    AUTO_FREE char *our_path = memory_format("/proc/%d/fd/%d", injection->point.tracee.tid, number);
    // Spelled oddly: the dynamic linker would give us to whoever later opened the same name.
    AUTO_FREE char *their_path = memory_format("/proc/self/fd/././%d", number);
    AUTO_CLOSE int fd =
        injection->is_broken || number < 0 ? -1 : open(our_path, O_WRONLY | O_CLOEXEC);
    bool is_open = fd >= 0 && file_write_all(fd, agent.data, agent.size) &&
                   open_library(injection, their_path);
    char cause[256] = "";
    uint64_t message = is_open ? 0 : CALL(injection, DLERROR, 0);
    for (size_t index = 0; message && index < sizeof cause - 1; index++)
        if (!tracee_read(injection->point.tracee.tid, message + index, &cause[index], 1) ||
            !cause[index])
            break;
    if (number >= 0)
        CALL(injection, SYSCALL, SYS_close, (uint64_t)number);
    return is_open || fail_with_remedy(error, "give it /proc and glibc 2.34 or later",
                                       "process %d cannot load the agent: %s",
                                       injection->point.image.pid, cause);
}

static bool load_agent(struct injection *injection, const char *agent_path, uint64_t *entry,
                       struct error *error)
{
    uint64_t name = push_text(injection, ATTACH_FUNCTION);
    if ((*entry = CALL(injection, DLSYM, (uint64_t)RTLD_DEFAULT, name)))
        return true;
    bool is_visible = process_shares_namespace(injection->point.image.pid, "mnt");
    if (!(is_visible && open_library(injection, agent_path)) &&
        !open_copy(injection, agent_path, error))
        return false;
    return (*entry = CALL(injection, DLSYM, (uint64_t)RTLD_DEFAULT, name)) ||
           fail(error, "process %d ended while the agent was loading", injection->point.image.pid);
}

static bool start_agent(struct injection *injection, uint64_t entry,
                        const struct recorder_address *address, struct error *error)
{
    pid_t pid = injection->point.image.pid;
    struct attach_request request = {PROTOCOL_VERSION, *address};
    uint64_t arguments[TRACEE_ARGUMENT_LIMIT] = {
        tracee_push(&injection->point.tracee, &request, sizeof request)};
    int64_t deadline_ns = clock_now_ns() + SAFE_POINT_PATIENCE_NS;
    enum attach_answer answer;
    while ((answer = (int)call_address(injection, entry, arguments)) == ATTACH_STILL_DETACHING &&
           clock_now_ns() < deadline_ns)
        usleep(1000);
    if (answer == ATTACH_BUSY)
        return fail_with_remedy(error, "end that recording first",
                                "process %d is already being recorded by another hetscope", pid);
    if (answer == ATTACH_OTHER_VERSION)
        return fail_with_remedy(error, "use that version, or start the program again",
                                "process %d has the agent of another hetscope version", pid);
    return answer == ATTACH_STARTED ||
           fail_with_remedy(error, AGAIN_REMEDY, "the agent could not start in process %d", pid);
}

static bool inject(pid_t pid, const char *agent_path, const struct recorder_address *address,
                   int64_t *paused_ns, struct error *error)
{
    static struct injection injection;
    struct safe_point *point = &injection.point;
    if (!safe_point_stop(pid, clock_now_ns() + SAFE_POINT_PATIENCE_NS, point, error))
        return false;
    pid_t tid = start_thread(&injection);
    *paused_ns = clock_now_ns() - point->stopped_ns;
    if (!tid || !tracee_adopt(&point->tracee, tid, point->trap))
        return fail_with_remedy(error, AGAIN_REMEDY, "cannot start a thread in process %d", pid);
    injection.is_broken = false;
    injection.patience_ns = LOADING_PATIENCE_NS;
    uint64_t self = CALL(&injection, PTHREAD_SELF, 0);
    CALL(&injection, PTHREAD_DETACH, self);
    uint64_t entry;
    bool succeeded = load_agent(&injection, agent_path, &entry, error) &&
                     start_agent(&injection, entry, address, error);
    tracee_release(&point->tracee);
    return succeeded;
}

// Out of our session and deaf to signals, so that what ends us does not end it.
static void leave_the_recorder(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_DFL);
    setsid();
    pthread_setname_np(pthread_self(), "attach-helper");
}

void inject_helper_main(void)
{
    struct order order;
    struct outcome outcome = {0};
    leave_the_recorder();
    if (read(CHILD_FIRST_FD, &order, sizeof order) != sizeof order)
        _exit(1);
    outcome.succeeded =
        inject(order.pid, order.agent_path, &order.address, &outcome.paused_ns, &outcome.error);
    _exit(!file_write_all(CHILD_FIRST_FD, &outcome, sizeof outcome));
}

bool inject_agent(pid_t pid, const char *agent_path, const struct recorder_address *address,
                  int64_t *paused_ns, struct error *error)
{
    struct order order = {pid, *address};
    snprintf(order.agent_path, sizeof order.agent_path, "%s", agent_path);
    int channel[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) != 0)
        return fail(error, "cannot start a helper: %m");
    AUTO_CLOSE int fd = channel[0];
    pid_t helper;
    bool is_started = child_start_self(INJECT_HELPER_ARGUMENT, &channel[1], 1, &helper, error);
    close(channel[1]);
    if (!is_started)
        return false;
    struct outcome outcome = {0};
    if (send(fd, &order, sizeof order, MSG_NOSIGNAL) != sizeof order ||
        TEMP_FAILURE_RETRY(read(fd, &outcome, sizeof outcome)) != sizeof outcome)
        error_set(&outcome.error, false, AGAIN_REMEDY, "the helper that attaches has died");
    waitpid(helper, NULL, 0);
    *paused_ns = outcome.paused_ns;
    *error = outcome.error;
    return outcome.succeeded;
}
