#include "symbols/source_files.h"

#include "base/file.h"
#include "capture/cpu_tables.h"

#include <sys/stat.h>

#define TEXT_LIMIT_BYTES ((size_t)16 << 20)

void source_files_free(struct source_files *files)
{
    intern_free(&files->paths);
    map_free(&files->by_text_address);
    map_free(&files->kept);
}

// Without "." and "..", so that a file has one name however it was included.
static void append_tidily(struct buffer *path, const char *parts)
{
    if (*parts == '/' && !path->size)
        buffer_append_byte(path, '/');
    for (size_t length; *parts; parts += length + (parts[length] == '/')) {
        length = strcspn(parts, "/");
        const char *slash = strrchr(buffer_text(path), '/');
        const char *last = slash ? slash + 1 : buffer_text(path);
        if (length == 2 && strncmp(parts, "..", 2) == 0 && *last && strcmp(last, "..") != 0) {
            buffer_truncate(path, !slash                ? 0
                                  : slash == path->data ? 1
                                                        : (size_t)(slash - path->data));
        } else if (length > 1 || (length && *parts != '.')) {
            if (*last)
                buffer_append_byte(path, '/');
            buffer_append(path, parts, length);
        }
    }
}

uint32_t source_files_add(struct source_files *files, const struct source_place *place)
{
    if (!place->file)
        return 0;
    uint64_t *id = map_insert(&files->by_text_address, (uintptr_t)place->file);
    if (*id)
        return (uint32_t)*id;
    AUTO(buffer_free) struct buffer path = {0};
    // A relative folder, as reproducible builds have, is often in the file's name already.
    if (place->file[0] != '/' && place->folder &&
        strncmp(place->file, place->folder, strlen(place->folder)) != 0)
        append_tidily(&path, place->folder);
    append_tidily(&path, place->file);
    size_t known_count = files->paths.entries.count;
    *id = intern_text(&files->paths, buffer_text(&path)) + 1;
    if (*id > known_count)
        CAPTURE_APPEND(files->writer, &source_files_table, {(int64_t)*id},
                       {.bytes = {path.data, path.size}});
    return (uint32_t)*id;
}

// A binary can name any file as its source. One of another user's must not get a privileged
// recorder to copy what that user could not read.
static bool may_keep(const struct module *module, const struct stat *source)
{
    struct stat binary;
    return fstat(module->fd, &binary) == 0 &&
           (binary.st_uid == geteuid() || binary.st_uid == 0 || binary.st_uid == source->st_uid ||
            (source->st_mode & S_IROTH));
}

static const char *const *search_folders;
static size_t search_folder_count;

void source_files_search(const char *const *folders, size_t count)
{
    search_folders = folders;
    search_folder_count = count;
}

// The longest ending of the name that some folder has. The system's libraries are not the user's,
// whatever their files are called.
static char *find_moved(const char *name, const struct module *module)
{
    bool is_system = !strncmp(module->path, "/usr/lib", strlen("/usr/lib")) ||
                     !strncmp(module->path, "/lib", strlen("/lib"));
    for (const char *rest = name; rest && *rest && !is_system; rest = strchr(rest + 1, '/')) {
        for (size_t index = 0; index < search_folder_count; index++) {
            AUTO_FREE char *path = memory_format("%s/%s", search_folders[index], rest);
            if (access(path, R_OK) == 0)
                return TAKE(path);
        }
    }
    return NULL;
}

void source_files_keep(struct source_files *files, uint32_t file, const struct module *module)
{
    if (!file || (*map_insert(&files->kept, file))++)
        return;
    const char *name = interned_text(&files->paths, file - 1);
    AUTO_FREE char *in_namespace = memory_format("/proc/%d/root%s", module->pid, name);
    struct stat status;
    const char *path = name[0] == '/' && stat(in_namespace, &status) == 0 ? in_namespace : name;
    AUTO_FREE char *moved = access(path, F_OK) == 0 ? NULL : find_moved(name, module);
    path = moved ?: path;
    AUTO(buffer_free) struct buffer text = {0};
    struct error ignored;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size &&
        may_keep(module, &status) && file_read(path, TEXT_LIMIT_BYTES, &text, &ignored))
        CAPTURE_APPEND(files->writer, &source_texts_table, {file},
                       {.bytes = {text.data, text.size}},
                       {status.st_mtime > module->modified_seconds});
}
