#include "tuning/headers.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>

#define WORKING_FOLDER "_/_/_/_/_/_/_/_/"

static bool add_link(const char *folder, const char *name, const char *path, struct error *error)
{
    AUTO_FREE char *target = path ? realpath(path, NULL) : NULL;
    AUTO_FREE char *link = memory_format("%s/%s", folder, name);
    return !target || symlink(target, link) == 0 || fail(error, "cannot make %s: %m", link);
}

bool headers_make_folder(const char *edited_folder, char **folder, struct error *error)
{
    const char *temporary = getenv("TMPDIR");
    AUTO_FREE char *path =
        memory_format("%s/hetscope-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(path) || !(*folder = realpath(path, NULL)))
        return fail_with_remedy(error, "set TMPDIR to a folder that you can write to",
                                "cannot make a temporary folder: %m");
    return add_link(*folder, "edited", edited_folder, error) &&
           add_link(*folder, "start", ".", error);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
                        UNUSED struct FTW *place)
{
    remove(path);
    return 0;
}

void headers_remove_folder(const char *folder)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

// Makes each folder on the way. A name from someone else's capture must not lead out.
static bool make_way(const char *root, char *path, struct error *error)
{
    int depth = 0;
    for (char *part = path + strlen(root) + 1, *slash; (slash = strchr(part, '/'));
         part = slash + 1) {
        *slash = '\0';
        depth += strcmp(part, "..") == 0 ? -1 : *part && strcmp(part, ".") != 0;
        bool is_made = depth >= 0 && (mkdir(path, 0700) == 0 || errno == EEXIST);
        *slash = '/';
        if (!is_made)
            return fail(error, "cannot write the header %s: %s", path + strlen(root),
                        depth < 0 ? "its name climbs too far" : strerror(errno));
    }
    return true;
}

void headers_redirect(const struct snapshot_unit *unit, const char *text, struct buffer *out)
{
    for (const char *slash; (slash = strchr(text, '/')); text = slash + 1) {
        buffer_append(out, text, (size_t)(slash - text));
        size_t length = slash > text && strchr("\"<", slash[-1]) ? strcspn(slash, "\">\n") : 0;
        bool is_header = false;
        for (size_t index = 0; length && index < unit->headers.count; index++) {
            const char *name = unit->headers.items[index].name;
            is_header |= strncmp(name, slash, length) == 0 && !name[length];
        }
        buffer_append_text(out, is_header ? HEADERS_ROOT "/" : "/");
    }
    buffer_append_text(out, text);
}

static bool write_header(const char *root, const struct snapshot_unit *unit,
                         const struct snapshot_file *header, struct error *error)
{
    AUTO_FREE char *path =
        memory_format("%s/%s%s", root, *header->name == '/' ? "" : WORKING_FOLDER, header->name);
    if (!make_way(root, path, error))
        return false;
    AUTO(buffer_free) struct buffer text = {0};
    headers_redirect(unit, header->text, &text);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
    return (fd >= 0 && file_write_all(fd, text.data, text.size)) ||
           fail(error, "cannot write the header %s: %m", header->name);
}

bool headers_enter(const char *folder, const struct snapshot_unit *unit, size_t unit_index,
                   struct error *error)
{
    AUTO_FREE char *root = memory_format("%s/%zu", folder, unit_index);
    AUTO_FREE char *working = memory_format("%s/" WORKING_FOLDER, root);
    if (!make_way(folder, working, error))
        return false;
    FOR_EACH (header, &unit->headers)
        if (!write_header(root, unit, header, error))
            return false;
    return chdir(working) == 0 || fail(error, "cannot go to %s: %m", working);
}
