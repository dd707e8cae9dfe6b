#include "inspection/local_files.h"

#include "base/cleanup.h"
#include "base/memory.h"
#include "base/text_file.h"
#include "symbols/debug_info.h"

#include <ctype.h>
#include <dirent.h>
#include <libgen.h>
#include <sys/stat.h>

#define FILE_LIMIT 512
#define FILE_LIMIT_BYTES (4 << 20)

// An interpreter's script is among the first words.
#define SEARCHED_WORD_LIMIT 3

char *local_files_normalize(const char *text)
{
    char *copy = memory_copy_text(text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3));
    char *end = copy;
    for (const char *letter = copy; *letter; letter++)
        if (*letter != '\r')
            *end++ = *letter;
    while (end > copy && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return copy;
}

static char *resolve(const char *folder, const char *path)
{
    AUTO_FREE char *in_folder = memory_format("%s/%s", folder ?: ".", path);
    return realpath(*path == '/' ? path : in_folder, NULL) ?: realpath(path, NULL);
}

void local_files_offer(struct local_files *files, const char *folder, const char *path,
                       bool is_named)
{
    AUTO_FREE char *real = resolve(folder, path);
    struct stat status;
    if (!real || stat(real, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > FILE_LIMIT_BYTES)
        return;
    // An editor knows a file by the path that it gave, links and all.
    const char *shown = is_named && *path == '/' ? path : real;
    struct local_file *file = NULL;
    FOR_EACH (known, &files->all)
        file = strcmp(known->path, shown) ? file : known;
    AUTO(buffer_free) struct buffer text = {0};
    struct error ignored;
    if ((!file && !is_named && files->all.count >= FILE_LIMIT) ||
        !text_file_read(real, FILE_LIMIT_BYTES, &text, &ignored))
        return;
    if (!file)
        file = array_push(&files->all, (struct local_file){interned_text(
                                           &files->tried, intern_text(&files->tried, shown))});
    free(file->text);
    file->text = local_files_normalize(buffer_text(&text));
    file->is_named |= is_named;
}

void local_files_offer_folder(struct local_files *files, const char *folder)
{
    size_t count = files->tried.entries.count;
    DIR *entries = intern_text(&files->tried, folder) == count ? opendir(folder) : NULL;
    if (!entries)
        return;
    for (struct dirent *entry; (entry = readdir(entries));) {
        const char *suffix = strrchr(entry->d_name, '.');
        if (suffix && !strcasecmp(suffix, ".cl")) {
            AUTO_FREE char *path = memory_format("%s/%s", folder, entry->d_name);
            local_files_offer(files, NULL, path, false);
        }
    }
    closedir(entries);
}

static void offer_neighbours(struct local_files *files, const char *folder, const char *path)
{
    AUTO_FREE char *real = resolve(folder, path);
    if (real)
        local_files_offer_folder(files, dirname(real));
}

static void offer_beside_sources(struct local_files *files, const char *executable)
{
    AUTO_CLOSE int fd = module_open_regular(executable);
    struct debug_info *info = fd >= 0 ? debug_info_open(fd) : NULL;
    if (!info)
        return;
    struct source_place unit;
    const char *previous = NULL;
    for (size_t index = 0; debug_info_find_unit(info, index, &unit); index++) {
        if (unit.file && unit.file != previous)
            offer_neighbours(files, unit.folder, unit.file);
        previous = unit.file;
    }
    debug_info_close(info);
}

void local_files_offer_program(struct local_files *files, char *const *command, pid_t pid)
{
    AUTO_FREE char *process_folder = memory_format("/proc/%d/cwd", pid);
    AUTO_FREE char *process_program = memory_format("/proc/%d/exe", pid);
    bool has_command = command && *command;
    local_files_offer_folder(files, has_command ? "." : process_folder);
    for (size_t index = 0; has_command && index < SEARCHED_WORD_LIMIT && command[index]; index++)
        offer_neighbours(files, NULL, command[index]);
    if (!has_command)
        offer_neighbours(files, NULL, process_program);
    offer_beside_sources(files, has_command ? *command : process_program);
}

const char *local_files_find(const struct local_files *files, const char *text)
{
    AUTO_FREE char *wanted = local_files_normalize(text);
    AUTO_FREE char *here = realpath(".", NULL);
    size_t length = here ? strlen(here) : 0;
    FOR_EACH (file, &files->all) {
        if (!*wanted || strcmp(file->text, wanted) != 0)
            continue;
        bool is_here = here && !strncmp(file->path, here, length) && file->path[length] == '/';
        return is_here ? file->path + length + 1 : file->path;
    }
    return NULL;
}

void local_files_free(struct local_files *files)
{
    FOR_EACH (file, &files->all)
        free(file->text);
    array_free(&files->all);
    intern_free(&files->tried);
}
