#include "snapshot/snapshot.h"

#include "base/cursor.h"
#include "base/processor.h"
#include "snapshot/layout.h"
#include "snapshot/validity.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define DESCRIPTION_LIMIT_BYTES ((uint64_t)16 << 20)
#define ITEM_LEAST_WORDS 2

struct snapshot_mapping {
    int fd;
    uint8_t *data;
    size_t size_bytes;
    uint64_t fingerprint;
};

struct writing {
    int fd;
    uint64_t start_bytes;
    int cause; // of the first failure
};

static void write_piece(void *context, const struct snapshot_piece *piece)
{
    struct writing *writing = context;
    for (size_t done = 0; done < piece->size_bytes && !writing->cause;) {
        ssize_t count =
            pwrite(writing->fd, (const char *)piece->data + done, piece->size_bytes - done,
                   (off_t)(writing->start_bytes + piece->offset_bytes + done));
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            writing->cause = errno;
    }
}

bool snapshot_write_at(const struct snapshot *snapshot, int fd, uint64_t offset_bytes,
                       struct error *error)
{
    struct snapshot_layout layout = snapshot_measure(snapshot);
    AUTO_FREE uint64_t *description = memory_allocate(layout.description_bytes, 1);
    struct writing writing = {fd, offset_bytes};
    if (ftruncate(fd, (off_t)(offset_bytes + layout.file_bytes)) != 0)
        writing.cause = errno;
    snapshot_lay_out(snapshot, description, write_piece, &writing);
    write_piece(&writing, &(struct snapshot_piece){0, description, layout.description_bytes});
    return !writing.cause || fail(error, "cannot write a snapshot: %s", strerror(writing.cause));
}

bool snapshot_write(const struct snapshot *snapshot, int fd, struct error *error)
{
    return snapshot_write_at(snapshot, fd, 0, error);
}

bool snapshot_set_command_id(int fd, int64_t command_id, struct error *error)
{
    return pwrite(fd, &command_id, sizeof command_id,
                  offsetof(struct snapshot_header, command_id)) == sizeof command_id ||
           fail(error, "cannot write a snapshot: %m");
}

static void mix(uint64_t *hash, uint64_t word)
{
    *hash = (*hash ^ word) * 0x9e3779b97f4a7c15;
    *hash ^= *hash >> 29;
}

static void mix_piece(void *hash, const struct snapshot_piece *piece)
{
    mix(hash, (uint64_t)piece->data);
}

// Changes with any field, and with the address of any contents or file.
static uint64_t fingerprint(const struct snapshot *snapshot)
{
    size_t word_count = snapshot_measure(snapshot).description_bytes / sizeof(uint64_t);
    AUTO_FREE uint64_t *description = memory_allocate(word_count, sizeof *description);
    uint64_t hash = 0;
    snapshot_lay_out(snapshot, description, mix_piece, &hash);
    for (size_t index = 0; index < word_count; index++)
        mix(&hash, description[index]);
    return hash;
}

// All but the contents is copied, so that whoever can still write to the file cannot undo a check.
struct reading {
    struct snapshot_walk walk;
    struct snapshot *snapshot;
    struct cursor words;
    uint64_t end_bytes; // pieces come in order, so none overlaps another
};

static void read_word(struct snapshot_walk *walk, uint64_t *word)
{
    *word = CURSOR_READ(&((struct reading *)walk)->words, uint64_t);
}

static void read_count(struct snapshot_walk *walk, void *array, size_t item_bytes)
{
    struct cursor *words = &((struct reading *)walk)->words;
    uint64_t count = CURSOR_READ(words, uint64_t);
    if (count > words->remaining / sizeof count / ITEM_LEAST_WORDS) {
        cursor_take(words, SIZE_MAX);
        return;
    }
    ARRAY(char) any = {count ? memory_allocate(count, item_bytes) : NULL, count, count};
    memcpy(array, &any, sizeof any);
}

static void read_value(struct snapshot_walk *walk, const void **value, uint64_t size_bytes)
{
    struct reading *reading = (struct reading *)walk;
    const void *bytes = cursor_take(&reading->words, size_bytes);
    cursor_take(&reading->words, -size_bytes % sizeof(uint64_t));
    *value = bytes ? arena_copy(&reading->snapshot->arena, bytes, size_bytes) : "";
}

static void read_text(struct snapshot_walk *walk, const char **text)
{
    const void *value;
    read_value(walk, &value, CURSOR_READ(&((struct reading *)walk)->words, uint64_t));
    *text = value;
}

static const uint8_t *find_piece(struct reading *reading, uint64_t offset, uint64_t size_bytes,
                                 uint64_t alignment)
{
    const struct snapshot_mapping *mapping = reading->snapshot->mapping;
    if (offset < reading->end_bytes || offset > mapping->size_bytes ||
        size_bytes > mapping->size_bytes - offset || offset % alignment)
        return cursor_take(&reading->words, SIZE_MAX);
    reading->end_bytes = offset + size_bytes;
    return mapping->data + offset;
}

static void read_file(struct snapshot_walk *walk, const char **text, size_t *size)
{
    struct reading *reading = (struct reading *)walk;
    *size = CURSOR_READ(&reading->words, uint64_t);
    const uint8_t *piece = find_piece(reading, CURSOR_READ(&reading->words, uint64_t), *size, 1);
    *text = piece ? arena_copy(&reading->snapshot->arena, piece, *size) : "";
}

static void read_contents(struct snapshot_walk *walk, const uint8_t **contents, uint64_t size_bytes)
{
    struct reading *reading = (struct reading *)walk;
    uint64_t offset = CURSOR_READ(&reading->words, uint64_t);
    *contents = offset ? find_piece(reading, offset, size_bytes, PAGE_BYTES) : NULL;
}

static bool is_at_end(struct snapshot_walk *walk)
{
    return !((struct reading *)walk)->words.remaining;
}

static const char *read_description(struct snapshot *snapshot)
{
    struct reading reading = {
        {read_word, read_count, read_text, read_file, read_contents, read_value, is_at_end},
        snapshot,
        cursor_over(snapshot->mapping->data, snapshot->mapping->size_bytes),
    };
    struct snapshot_header header = CURSOR_READ(&reading.words, struct snapshot_header);
    if (header.magic != SNAPSHOT_MAGIC)
        return "it is none, or one of another version";
    if (header.word_count >
        LESSER(reading.words.remaining, DESCRIPTION_LIMIT_BYTES) / sizeof(uint64_t))
        return "its description is too long";
    reading.words.remaining = header.word_count * sizeof(uint64_t);
    reading.end_bytes = sizeof header + reading.words.remaining;
    snapshot->command_id = header.command_id;
    snapshot_walk(&reading.walk, snapshot);
    FOR_EACH (memory, &snapshot->memories)
        if (header.lacks_result)
            memory->after = NULL;
    if (reading.words.overran)
        return "a part of it lies outside its file";
    return snapshot_find_fault(snapshot);
}

bool snapshot_map(int fd, struct snapshot *snapshot, struct error *error)
{
    *snapshot = (struct snapshot){0};
    struct stat status;
    if (fstat(fd, &status) != 0)
        return fail(error, "cannot read a snapshot: %m");
    if (!status.st_size)
        return fail(error, "a snapshot is damaged: it is empty");
    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_NORESERVE, fd, 0);
    if (data == MAP_FAILED)
        return fail(error, "cannot map a snapshot of %jd bytes: %m", (intmax_t)status.st_size);
    snapshot->mapping = NEW(struct snapshot_mapping);
    *snapshot->mapping =
        (struct snapshot_mapping){fcntl(fd, F_DUPFD_CLOEXEC, 0), data, (size_t)status.st_size};
    const char *fault = read_description(snapshot);
    if (fault) {
        snapshot_free(snapshot);
        return fail(error, "a snapshot is damaged: %s", fault);
    }
    snapshot->mapping->fingerprint = fingerprint(snapshot);
    return true;
}

bool snapshot_share(const struct snapshot *snapshot, int *fd, struct error *error)
{
    const struct snapshot_mapping *mapping = snapshot->mapping;
    bool is_as_mapped =
        mapping && mapping->fd >= 0 && mapping->fingerprint == fingerprint(snapshot);
    *fd = is_as_mapped ? fcntl(mapping->fd, F_DUPFD_CLOEXEC, 0)
                       : memfd_create("hetscope-snapshot", MFD_CLOEXEC);
    if (*fd < 0)
        return fail(error, "cannot make a file for a snapshot: %m");
    if (is_as_mapped || snapshot_write(snapshot, *fd, error))
        return true;
    close(*fd);
    *fd = -1;
    return false;
}

void snapshot_free(struct snapshot *snapshot)
{
    FOR_EACH (unit, &snapshot->units)
        array_free(&unit->headers);
    array_free(&snapshot->units);
    array_free(&snapshot->memories);
    array_free(&snapshot->arguments);
    array_free(&snapshot->earlier_runs);
    arena_free(&snapshot->arena);
    if (snapshot->mapping) {
        munmap(snapshot->mapping->data, snapshot->mapping->size_bytes);
        cleanup_descriptor(&snapshot->mapping->fd);
        free(snapshot->mapping);
    }
    *snapshot = (struct snapshot){0};
}
