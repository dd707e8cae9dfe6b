#include "agent/snapshots/parcel.h"

#include "agent/link.h"
#include "agent/manners.h"
#include "protocol/channel.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>

// In rounds and not by the clock, since Ctrl-Z stops the program and the recorder together.
#define ROUND_MS 100
#define SILENT_ROUND_LIMIT 50

bool parcel_create(struct parcel *parcel, size_t size_bytes, struct error *error)
{
    struct stat status;
    int fd = shared_memory_create("hetscope-parcel", size_bytes);
    char *data =
        fd < 0 || fstat(fd, &status) != 0 ? NULL : shared_memory_map(fd, NULL, &size_bytes);
    if (!data) {
        error_set(error, false, "raise the program's limits on memory, file size and open files",
                  "the program has no room for the snapshot's shared memory: %m");
        cleanup_descriptor(&fd);
        return false;
    }
    madvise(data, size_bytes, MADV_DONTFORK);
    *parcel = (struct parcel){data, size_bytes, fd, status.st_ino};
    return true;
}

int parcel_fd(const struct parcel *parcel)
{
    struct stat status;
    bool is_ours = parcel->inode && fstat(parcel->fd, &status) == 0 && !status.st_nlink &&
                   status.st_ino == parcel->inode;
    return is_ours ? parcel->fd : -1;
}

void parcel_close(struct parcel *parcel)
{
    cleanup_descriptor(&(int){parcel_fd(parcel)});
    parcel->inode = 0;
}

void parcel_destroy(struct parcel *parcel)
{
    parcel_close(parcel);
    if (parcel->data)
        munmap(TAKE(parcel->data), parcel->size_bytes);
}

bool parcel_hand_over(const struct parcel *parcel, enum message_kind kind)
{
    // The heartbeat at which the recorder was given up on, plus 1.
    static atomic_ullong stopped_at;
    int memory_fd = parcel_fd(parcel);
    AUTO_CLOSE int socket_fd = -1;
    if (memory_fd < 0 || !link_is_live() || stopped_at == control.heartbeat + 1ULL ||
        (socket_fd = link_send(kind, memory_fd)) < 0)
        return false;
    unsigned heartbeat = control.heartbeat;
    for (int silent_rounds = 0; silent_rounds < SILENT_ROUND_LIMIT && link_is_live();) {
        int ready = poll(&(struct pollfd){socket_fd, POLLIN}, 1, ROUND_MS);
        if (ready > 0)
            return true;
        silent_rounds = heartbeat == control.heartbeat ? silent_rounds + !ready : 0;
        heartbeat = control.heartbeat;
    }
    stopped_at = heartbeat + 1ULL;
    return false;
}
