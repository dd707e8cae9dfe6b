#include "analysis/cache.h"

#include "analysis/text.h"
#include "base/cleanup.h"
#include "base/clock.h"
#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <xxhash.h>

static int64_t to_ns(struct timespec time)
{
    return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static void append_identity(struct buffer *key, const char *path)
{
    struct stat status = {0};
    if (path)
        stat(path, &status);
    buffer_format(key, "%s %ld %ld\n", path ?: "", status.st_size, to_ns(status.st_ctim));
}

struct cache cache_open(const struct job *job, const char *worker_path)
{
    AUTO(buffer_free) struct buffer key = {0};
    struct job untargeted = *job;
    untargeted.targets.count = 0;
    job_encode(&untargeted, &key);
    append_identity(&key, worker_path);
    for (enum tool tool = 0; tool < TOOL_COUNT; tool++)
        append_identity(&key, tool_path(tool));
    // Relative paths depend on the folder, and the host's target on the machine.
    AUTO_FREE char *folder = getcwd(NULL, 0);
    struct utsname system;
    uname(&system);
    buffer_format(&key, "%s %s", folder ?: "", system.nodename);
    XXH128_hash_t hash = XXH3_128bits(key.data, key.size);
    return (struct cache){
        file_cache_path("kernels"), {hash.low64, hash.high64}, clock_read_ns(CLOCK_REALTIME)};
}

void cache_close(struct cache *cache)
{
    free(TAKE(cache->folder));
}

static char *entry_path(const struct cache *cache, const struct target *target)
{
    return memory_format("%s/%016lx%016lx-%s", cache->folder, cache->key[0], cache->key[1],
                         target->name);
}

// An entry is a checksum and a bundle: each file's path with its hash, and last the answer.
bool cache_load(const struct cache *cache, const struct target *target, struct source_set *sources,
                struct buffer *answer)
{
    struct error absent;
    AUTO_FREE char *path = cache->folder ? entry_path(cache, target) : NULL;
    AUTO(buffer_free) struct buffer entry = {0};
    if (!path || !file_read(path, CACHE_LIMIT_BYTES, &entry, &absent))
        return false;
    struct cursor cursor = cursor_over(entry.data, entry.size);
    uint64_t checksum = CURSOR_READ(&cursor, uint64_t);
    if (checksum != XXH3_64bits(cursor.next, cursor.remaining))
        return false;
    for (struct bundle_item item; bundle_next(&cursor, &item);) {
        if (!cursor.remaining) {
            buffer_append(answer, item.data, item.size);
            utimensat(AT_FDCWD, path, NULL, 0);
            return true;
        }
        struct cursor hash = cursor_over(item.data, item.size);
        if (source_set_load(sources, item.name)->hash != CURSOR_READ(&hash, uint64_t))
            break;
    }
    return false;
}

void cache_list_headers(const struct buffer *answer, struct intern_set *headers)
{
    AUTO_FREE char *list = memory_copy_text(bundle_find(answer, PART_HEADERS).data);
    for (char *rest = list, *line; (line = text_next_line(&rest));) {
        char *end = line;
        for (const char *next = line; *next; next++)
            *end++ = *(next += *next == '\\' && next[1]);
        *end = '\0';
        if (!strstr(line, "/lib/clang/") && !text_ends_with(line, "/job.poison"))
            intern_text(headers, line);
    }
}

static void add_folder_of(struct intern_set *folders, const char *path)
{
    AUTO_FREE char *copy = memory_copy_text(path);
    intern_text(folders, dirname(copy));
}

// Adds the path that each header would have in each of the other folders that are searched.
static void add_rivals(const struct job *job, struct intern_set *paths)
{
    AUTO(intern_free) struct intern_set folders = {0};
    size_t header_count = paths->entries.count;
    add_folder_of(&folders, job->name);
    FOR_EACH (option, &job->options)
        if (text_after(*option, "-I"))
            intern_text(&folders, *option + 2);
    for (size_t header = 0; header < header_count; header++)
        add_folder_of(&folders, interned_text(paths, header));
    for (size_t header = 0; header < header_count; header++) {
        FOR_EACH (home, &folders.entries) {
            const char *name = text_after(interned_text(paths, header), home->data);
            for (size_t other = 0; name && other < folders.entries.count; other++) {
                AUTO_FREE char *rival =
                    memory_format("%s/%s", interned_text(&folders, other), name + (*name == '/'));
                intern_text(paths, rival);
            }
        }
    }
}

// Whether the text can depend on more than the headers that the compiler lists.
static bool has_hidden_inputs(const char *text, size_t size, const struct job *job,
                              const struct target *target)
{
    static const char *const signs[] = {"__has_include", "#embed", ".incbin", "__DATE__", "__TIME"};
    for (size_t index = 0; index < LENGTH(signs); index++)
        if (memmem(text, size, signs[index], strlen(signs[index])))
            return true;
    bool lists_headers =
        job->settings.language == LANGUAGE_OPENCL && target->vendor != VENDOR_INTEL;
    return !lists_headers && memmem(text, size, "include", strlen("include"));
}

static void write_entry(const struct cache *cache, const struct target *target,
                        const struct buffer *entry)
{
    AUTO_FREE char *path = entry_path(cache, target);
    AUTO(buffer_free) struct buffer whole = {0};
    uint64_t checksum = XXH3_64bits(entry->data, entry->size);
    buffer_append(&whole, &checksum, sizeof checksum);
    buffer_append(&whole, entry->data, entry->size);
    file_replace(path, whole.data, whole.size, &(struct error){0});
}

void cache_store(const struct cache *cache, const struct job *job, const struct target *target,
                 struct source_set *sources, const struct buffer *answer)
{
    if (!cache->folder || answer->size > CACHE_LIMIT_BYTES / 4 ||
        has_hidden_inputs(job->source, job->source_size, job, target))
        return;
    // A folder of the user's may hide a stored header, and only the stored one would be hashed.
    FOR_EACH (option, &job->options)
        if (job->headers.count && text_after(*option, "-I"))
            return;
    AUTO(intern_free) struct intern_set paths = {0};
    AUTO(buffer_free) struct buffer entry = {0};
    // Stored headers are part of the key, and their names are not to be opened.
    FOR_EACH (header, &job->headers)
        if (has_hidden_inputs(header->text, strlen(header->text), job, target))
            return;
    if (!job->headers.count)
        cache_list_headers(answer, &paths);
    size_t header_count = paths.entries.count;
    add_rivals(job, &paths);
    for (size_t index = 0; index < paths.entries.count; index++) {
        const char *path = interned_text(&paths, index);
        const struct source_text *file = source_set_load(sources, path);
        struct stat status;
        // A file that changed meanwhile may not be the one that the compiler read.
        if ((stat(path, &status) == 0 && to_ns(status.st_ctim) > cache->opened_ns) ||
            (index < header_count &&
             (!file->is_present ||
              has_hidden_inputs(buffer_text(&file->text), file->text.size, job, target))))
            return;
        bundle_add(&entry, path, &file->hash, sizeof file->hash);
    }
    bundle_add(&entry, "", answer->data, answer->size);
    write_entry(cache, target, &entry);
}

struct aged_entry {
    int64_t used_ns;
    int64_t size_bytes;
    const char *name;
};

static int compare_newest_first(const void *first, const void *second)
{
    return COMPARE(((const struct aged_entry *)second)->used_ns,
                   ((const struct aged_entry *)first)->used_ns);
}

DEFINE_CLEANUP(DIR, closedir)

void cache_trim(const struct cache *cache, int64_t limit_bytes)
{
    AUTO(closedir_at_exit) DIR *folder = cache->folder ? opendir(cache->folder) : NULL;
    if (!folder)
        return;
    AUTO(arena_free) struct arena names = {0};
    AUTO(array_free) ARRAY(struct aged_entry) entries = {0};
    struct stat status;
    for (struct dirent *entry; (entry = readdir(folder));)
        if (fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode))
            array_push(&entries, (struct aged_entry){to_ns(status.st_mtim), status.st_size,
                                                     arena_copy_text(&names, entry->d_name)});
    array_sort(&entries, compare_newest_first);
    // Small entries count as 64 KiB, which bounds their number and so the time that this takes.
    FOR_EACH (entry, &entries)
        if ((limit_bytes -= GREATER(entry->size_bytes, 65536)) < 0)
            unlinkat(dirfd(folder), entry->name, 0);
}
