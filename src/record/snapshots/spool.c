#include "record/snapshots/spool.h"

#include "snapshot/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>

#define SPOOL_LIMIT_BYTES ((uint64_t)16 << 30)
#define SPOOL_REMEDY                                                                               \
    "choose fewer dispatches with --kernel and --dispatch, or set TMPDIR to a folder with room"

static bool open_file(struct snapshot_spool *spool, struct error *error)
{
    const char *folder = getenv("TMPDIR");
    AUTO_FREE char *path = memory_format("%s/hetscope-XXXXXX", folder && *folder ? folder : "/tmp");
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0 || unlink(path) != 0 || !(spool->file = fdopen(fd, "r+")))
        return fail_with_remedy(error, SPOOL_REMEDY, "cannot make a file for snapshots: %m");
    return true;
}

static bool copy_bytes(int to_fd, int from_fd, off_t offset, off_t size_bytes)
{
    for (off_t end = offset + size_bytes; offset < end;)
        if (sendfile(to_fd, from_fd, &offset, (size_t)(end - offset)) <= 0 && errno != EINTR)
            return false;
    return true;
}

// The program may need the same disk, so we leave it half of what is free.
static bool has_room(const struct snapshot_spool *spool, uint64_t size_bytes)
{
    struct statvfs disk;
    uint64_t total_bytes = (uint64_t)spool->end_bytes + size_bytes;
    return total_bytes <= SPOOL_LIMIT_BYTES &&
           (fstatvfs(fileno(spool->file), &disk) != 0 ||
            total_bytes + size_bytes <= disk.f_bavail * disk.f_frsize);
}

bool snapshot_spool_store(struct snapshot_spool *spool, struct spooled_snapshot *entry,
                          const struct snapshot *snapshot, struct error *error)
{
    uint64_t size_bytes = snapshot_measure(snapshot).file_bytes;
    if (!spool->file && !open_file(spool, error))
        return false;
    if (!has_room(spool, size_bytes))
        return fail_with_remedy(error, SPOOL_REMEDY,
                                "the snapshots would pass 16 GiB, or half the free room on disk");
    if (!snapshot_write_at(snapshot, fileno(spool->file), (uint64_t)spool->end_bytes, error))
        return false;
    entry->offset_bytes = spool->end_bytes;
    entry->size_bytes = (off_t)size_bytes;
    spool->end_bytes += entry->size_bytes;
    return true;
}

bool snapshot_spool_load(const struct snapshot_spool *spool, const struct spooled_snapshot *entry,
                         struct snapshot *snapshot, struct error *error)
{
    if (entry->reason)
        return fail_with_remedy(error, entry->remedy, "%s", entry->reason);
    if (!entry->size_bytes)
        return fail(error, "the snapshot of %s was not kept", entry->kernel);
    AUTO_CLOSE int fd = memfd_create("hetscope-snapshot", MFD_CLOEXEC);
    if (fd < 0 || !copy_bytes(fd, fileno(spool->file), entry->offset_bytes, entry->size_bytes))
        return fail(error, "cannot read back the snapshot of %s: %m", entry->kernel);
    return snapshot_map(fd, snapshot, error);
}

void snapshot_spool_free(struct snapshot_spool *spool)
{
    array_free(&spool->snapshots);
    array_free(&spool->kernels);
    cleanup_stream(&spool->file);
    arena_free(&spool->arena);
    *spool = (struct snapshot_spool){0};
}
