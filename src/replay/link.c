#include "replay/link.h"

#include "analysis/job.h"
#include "analysis/worker.h"
#include "base/cleanup.h"
#include "base/file.h"
#include "protocol/channel.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

bool worker_link_start(const char *verb, int *pid, int *socket, struct error *error)
{
    AUTO_FREE char *path = NULL;
    if (!file_find_companion(WORKER_NAME, &path, error))
        return false;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, "cannot connect to the kernel worker: %m");
    AUTO_CLOSE int theirs = ends[1];
    if (!worker_start(path, verb, (int[]){theirs, -1, -1}, true, pid, error)) {
        close(ends[0]);
        return false;
    }
    *socket = ends[0];
    return true;
}

void worker_link_stop(int *pid, int *socket, struct error *error)
{
    if (!*pid)
        return;
    int status = 0;
    kill(*pid, SIGKILL);
    close(*socket);
    TEMP_FAILURE_RETRY(waitpid(*pid, &status, 0));
    *pid = *socket = 0;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF)
        error_set(error, false, "choose other kernels with --kernel",
                  "compiling the kernel for the host took more than %d s",
                  WORKER_COMPILE_LIMIT_SECONDS);
    else if (WIFSIGNALED(status))
        error_set(error, false, "", "the kernel worker ended: %s", strsignal(WTERMSIG(status)));
    else
        error_set(error, false, WEXITSTATUS(status) == 127 ? "install libllvm19" : "",
                  "the kernel worker ended with status %d", WEXITSTATUS(status));
}

bool worker_link_send(int socket, const void *data, size_t size, int fd)
{
    uint64_t length = size;
    if (!channel_send_data(socket, &length, sizeof length, fd))
        return false;
    for (ssize_t sent; size; size -= (size_t)sent, data = (const char *)data + sent)
        if ((sent = TEMP_FAILURE_RETRY(send(socket, data, size, MSG_NOSIGNAL))) < 0)
            return false;
    return true;
}

bool worker_link_receive(int socket, struct buffer *message, int *fd)
{
    uint64_t length;
    AUTO_CLOSE int passed_fd = -1;
    if (fd)
        *fd = -1;
    if (!channel_receive_data(socket, &length, sizeof length, fd ?: &passed_fd) ||
        length > ANSWER_LIMIT_BYTES)
        return false;
    buffer_truncate(message, 0);
    ssize_t size;
    for (char *room = buffer_extend(message, length); length; length -= (size_t)size, room += size)
        if ((size = TEMP_FAILURE_RETRY(recv(socket, room, length, 0))) <= 0)
            return false;
    return true;
}
