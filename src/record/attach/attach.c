#include "record/attach/attach.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/process.h"
#include "capture/run_tables.h"
#include "protocol/channel.h"
#include "record/attach/image.h"
#include "record/attach/inject.h"
#include "record/trace/executable.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>

#define HELLO_PATIENCE_NS (10 * NS_PER_SECOND)

struct visit {
    pid_t pid;
    const struct recorder_address *address;
    int socket_fd;
    int cause;
};

// On a thread of its own, which ends in that namespace.
static void *listen_in_namespace(void *argument)
{
    struct visit *visit = argument;
    AUTO_FREE char *path = memory_format("/proc/%d/ns/net", visit->pid);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && setns(fd, CLONE_NEWNET) == 0)
        visit->socket_fd = channel_listen(visit->address);
    visit->cause = errno;
    return NULL;
}

// A socket's abstract name is known in one network namespace only.
static bool reach_namespace(struct attacher *attacher, pid_t pid, struct error *error)
{
    if (process_shares_namespace(pid, "net"))
        return true;
    struct visit visit = {pid, attacher->address, -1, EAGAIN};
    pthread_t thread;
    if (pthread_create(&thread, NULL, listen_in_namespace, &visit) == 0)
        pthread_join(thread, NULL);
    if (visit.socket_fd >= 0 ? listener_add_socket(attacher->listener, visit.socket_fd)
                             : visit.cause == EADDRINUSE)
        return true;
    return fail_with_remedy(error, "run hetscope as root, or inside the container",
                            "cannot enter the network namespace of process %d: %s", pid,
                            strerror(visit.cause));
}

static bool await_hooks(struct attacher *attacher, pid_t pid, struct error *error)
{
    int64_t deadline_ns = clock_now_ns() + HELLO_PATIENCE_NS;
    while (!agents_is_serving(attacher->agents, pid)) {
        if (process_image_id(pid) != *map_insert(&attacher->tried, (uint64_t)pid))
            return fail(error, "process %d has exited", pid);
        if (clock_now_ns() > deadline_ns)
            return fail_with_remedy(error, "let it make Unix sockets and shared memory",
                                    "the agent in process %d does not answer", pid);
        usleep(200);
    }
    return true;
}

static void add_gaps(const struct recording *recording)
{
    const char *remedy = "start the program under `hetscope record`";
    if (!recording->settings->opencl.is_off)
        capture_add_gap(recording->writer, "opencl",
                        "after an attach, calls that end in the loader and calls through extension "
                        "pointers that were fetched earlier are not seen",
                        remedy, NULL_INTEGER);
    if (recording->settings->traces_opengl)
        capture_add_gap(
            recording->writer, "opengl",
            "after an attach, OpenGL has no GPU times, earlier objects, sizes, shader sources or "
            "redundant calls, and calls through pointers on the program's heap may be missing",
            remedy, NULL_INTEGER);
}

static bool attach_image(struct attacher *attacher, pid_t pid, struct error *error)
{
    struct capture_writer *writer = attacher->recording->writer;
    AUTO_FREE char *path = memory_format("/proc/%d/exe", pid);
    AUTO_FREE char *name = memory_format("process %d", pid);
    int64_t paused_ns;
    *map_insert(&attacher->tried, (uint64_t)pid) = process_image_id(pid);
    if (!executable_takes_agent(path, name, false, error) ||
        !reach_namespace(attacher, pid, error) ||
        !inject_agent(pid, attacher->agent_path, attacher->address, &paused_ns, error) ||
        !await_hooks(attacher, pid, error))
        return false;
    capture_add_fact(writer, "attach_pause_ns", "%lld", (long long)paused_ns);
    add_gaps(attacher->recording);
    return true;
}

static bool is_untried(struct attacher *attacher, pid_t pid)
{
    const uint64_t *tried = map_find(&attacher->tried, (uint64_t)pid);
    uint64_t image_id = process_image_id(pid);
    return image_id && (!tried || *tried != image_id);
}

// An exec may come in between, above all in a process that a shell has only just started.
bool attach_process(struct attacher *attacher, pid_t pid, struct error *error)
{
    for (int attempt = 0; attempt < 4; attempt++) {
        if (attach_image(attacher, pid, error))
            return true;
        usleep(1000);
        if (!is_untried(attacher, pid))
            break;
    }
    // One that is exiting refuses in all manner of ways.
    char size[32];
    if (process_status_field(pid, "VmSize", size, sizeof size))
        return false;
    usleep(100000);
    if (!process_is_running(pid))
        return fail(error, "process %d has exited", pid);
    error_set(error, false, "start the program under `hetscope record`",
              "the first thread of process %d has exited, and it cannot be attached to", pid);
    return false;
}

static bool has_calls_to_trace(const struct record_settings *settings, pid_t pid)
{
    AUTO(image_free) struct image image = {0};
    return image_read(pid, &image, &(struct error){0}) &&
           ((!settings->opencl.is_off && image_has_opencl(&image)) ||
            (settings->traces_opengl && image_has_opengl(&image)));
}

static void attach_or_warn(struct attacher *attacher, pid_t pid)
{
    struct error error;
    if (!attach_process(attacher, pid, &error) && process_is_running(pid))
        recording_warn(attacher->recording, "opencl", error.message, error.remedy);
}

void attach_newcomers(struct attacher *attacher)
{
    pid_t pid = attacher->recording->pid;
    if (is_untried(attacher, pid))
        attach_or_warn(attacher, pid);
    if (!attacher->recording->settings->has_children)
        return;
    AUTO(array_free) struct pid_list descendants = process_descendants(pid);
    FOR_EACH (child, &descendants) {
        // One that was forked after the attach has the agent, and says hello by itself.
        bool came_by_itself = agents_have_met(attacher->agents, *child) &&
                              !map_find(&attacher->tried, (uint64_t)*child);
        if (!came_by_itself && is_untried(attacher, *child) &&
            has_calls_to_trace(attacher->recording->settings, *child))
            attach_or_warn(attacher, *child);
    }
}
