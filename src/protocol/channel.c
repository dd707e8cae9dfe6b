#include "protocol/channel.h"

#include "base/cleanup.h"
#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>

static int close_on_failure(int fd, bool succeeded)
{
    if (succeeded)
        return fd;
    int cause = errno;
    cleanup_descriptor(&fd);
    errno = cause;
    return -1;
}

static int open_socket(const struct recorder_address *address, bool listens)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    size_t length = strlen(address->socket_name);
    memcpy(name.sun_path + 1, address->socket_name, length);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    if (!listens)
        return close_on_failure(fd, connect(fd, (struct sockaddr *)&name, size) == 0);
    return close_on_failure(fd,
                            !bind(fd, (struct sockaddr *)&name, size) && !listen(fd, SOMAXCONN));
}

int channel_listen(const struct recorder_address *address)
{
    return open_socket(address, true);
}

int channel_connect(const struct recorder_address *address)
{
    return open_socket(address, false);
}

struct envelope {
    struct msghdr header;
    struct iovec body;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void prepare_envelope(struct envelope *envelope, const void *data, size_t size)
{
    *envelope = (struct envelope){
        .header = {.msg_iov = &envelope->body,
                   .msg_iovlen = 1,
                   .msg_control = envelope->control,
                   .msg_controllen = CMSG_LEN(sizeof(int))},
        .body = {(void *)data, size},
    };
}

bool channel_send_data(int socket_fd, const void *data, size_t size, int memory_fd)
{
    struct envelope envelope;
    prepare_envelope(&envelope, data, size);
    if (memory_fd < 0)
        envelope.header.msg_controllen = 0;
    struct cmsghdr rights = {CMSG_LEN(sizeof memory_fd), SOL_SOCKET, SCM_RIGHTS};
    memcpy(envelope.control, &rights, sizeof rights);
    memcpy(envelope.control + CMSG_LEN(0), &memory_fd, sizeof memory_fd);
    return TEMP_FAILURE_RETRY(sendmsg(socket_fd, &envelope.header, MSG_NOSIGNAL)) == (ssize_t)size;
}

bool channel_receive_data(int socket_fd, void *data, size_t size, int *memory_fd)
{
    struct envelope envelope;
    memset(data, 0, size);
    *memory_fd = -1;
    prepare_envelope(&envelope, data, size);
    ssize_t received =
        TEMP_FAILURE_RETRY(recvmsg(socket_fd, &envelope.header, MSG_WAITALL | MSG_CMSG_CLOEXEC));
    if (received == 0)
        errno = EPIPE;
    if (received <= 0)
        return false;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&envelope.header);
    if (rights && rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == CMSG_LEN(sizeof(int)))
        memcpy(memory_fd, CMSG_DATA(rights), sizeof *memory_fd);
    return true;
}

bool channel_send(int socket_fd, const struct message *message, int memory_fd)
{
    return channel_send_data(socket_fd, message, sizeof *message, memory_fd);
}

bool channel_receive(int socket_fd, struct message *message, int *memory_fd)
{
    bool is_received = channel_receive_data(socket_fd, message, sizeof *message, memory_fd);
    message->program[sizeof message->program - 1] = '\0';
    return is_received;
}

size_t shared_memory_limit_bytes(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : 0;
}

int shared_memory_create(const char *name, size_t size_bytes)
{
    // Past the limit, ftruncate would end the process with SIGXFSZ.
    if (size_bytes > shared_memory_limit_bytes()) {
        errno = EFBIG;
        return -1;
    }
    int fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    return close_on_failure(fd, fd >= 0 && ftruncate(fd, (off_t)size_bytes) == 0 &&
                                    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0);
}

void *shared_memory_map(int memory_fd, void *place, size_t *size_bytes)
{
    struct stat status;
    int seals = fcntl(memory_fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(memory_fd, &status) != 0 ||
        status.st_size < PAGE_BYTES)
        return NULL;
    *size_bytes = (size_t)status.st_size;
    void *memory = mmap(place, *size_bytes, PROT_READ | PROT_WRITE,
                        MAP_SHARED | (place ? MAP_FIXED : 0), memory_fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void futex_wait(atomic_uint *word, unsigned value, int64_t timeout_ns)
{
    struct timespec timeout = clock_timespec(timeout_ns);
    syscall(SYS_futex, word, FUTEX_WAIT, value, &timeout);
}

void futex_sleep(int64_t duration_ns)
{
    static atomic_uint never_woken;
    futex_wait(&never_woken, 0, duration_ns);
}

void futex_wake(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

void doorbell_ring(struct doorbell *doorbell)
{
    atomic_uint *state = &doorbell->state;
    if (*state != DOORBELL_RUNG && atomic_exchange(state, DOORBELL_RUNG) == DOORBELL_ASLEEP)
        futex_wake(state);
}
