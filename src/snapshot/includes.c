#include "snapshot/includes.h"

#include "snapshot/macros.h"
#include "snapshot/option_words.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define DEPTH_LIMIT 64
#define VARIANT_COUNT 4
#define EXPANDED_LIMIT 1024

struct known_file {
    bool is_scanned;
    dev_t device; // both are 0 for one that the program gave
    ino_t inode;
};

struct search {
    struct snapshot_unit *unit;
    struct pool *kept;
    struct pool scratch;
    ARRAY(struct known_file) files; // one for each header
    ARRAY(const char *) folders;
    macro_definitions macros;
    size_t total_bytes;
    size_t depth;
    size_t expanded_count;
    bool is_cut;
};

static void scan(struct search *search, struct snapshot_file file);

static void take_options(struct search *search)
{
    const char *options = search->unit->options ? search->unit->options : "";
    char *word = pool_allocate(&search->scratch, strlen(options) + 1);
    while (word && *options) {
        options = option_word_read(options, word);
        char *equals = strchr(word, '=');
        if (strncmp(word, "-I", 2) == 0 && word[2])
            POOL_PUSH(&search->scratch, &search->folders,
                      pool_format(&search->scratch, "%s", word + 2));
        if (strncmp(word, "-D", 2) != 0)
            continue;
        if (equals)
            *equals = ' ';
        POOL_PUSH(&search->scratch, &search->macros,
                  pool_format(&search->scratch, "%s%s", word + 2, equals ? "" : " 1"));
    }
}

static bool read_text(struct search *search, const struct stat *status, struct snapshot_file *file)
{
    file->size = (size_t)status->st_size;
    AUTO_CLOSE int fd = open(file->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char *text = fd < 0 ? NULL : pool_allocate(search->kept, file->size + 1);
    size_t done = 0;
    for (ssize_t count; text && (count = read(fd, text + done, file->size - done)) > 0;)
        done += (size_t)count;
    file->text = text;
    file->size = done;
    return text;
}

static bool load(struct search *search, const char *path)
{
    struct stat status;
    // Files of /proc and /sys claim to be empty, and so are read as that.
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if (search->files.count == HEADERS_LIMIT ||
        (size_t)status.st_size > HEADERS_LIMIT_BYTES - search->total_bytes) {
        search->is_cut = true;
        return false;
    }
    struct snapshot_file file = {pool_format(search->kept, "%s", path)};
    if (!read_text(search, &status, &file))
        return false;
    search->total_bytes += file.size;
    // Headers that include each other through .. have ever longer names.
    size_t name_count = 0;
    FOR_EACH (other, &search->files)
        name_count += other->device == status.st_dev && other->inode == status.st_ino;
    POOL_PUSH(&search->scratch, &search->files,
              (struct known_file){name_count >= 2, status.st_dev, status.st_ino});
    POOL_PUSH(search->kept, &search->unit->headers, file);
    return true;
}

// `folder` may be empty.
static bool try_place(struct search *search, const char *folder, size_t folder_size,
                      const char *name)
{
    bool needs_slash = folder_size && folder[folder_size - 1] != '/';
    AUTO_FREE char *path = NULL;
    if (asprintf(&path, "%.*s%s%s", (int)folder_size, folder, needs_slash ? "/" : "", name) < 0) {
        path = NULL;
        return search->is_cut = true;
    }
    size_t index = 0;
    while (index < search->unit->headers.count &&
           strcmp(search->unit->headers.items[index].name, path) != 0)
        index++;
    if (index == search->unit->headers.count && !load(search, path))
        return false;
    if (search->scratch.has_failed || search->kept->has_failed)
        return true;
    if (!search->files.items[index].is_scanned) {
        search->files.items[index].is_scanned = true;
        scan(search, search->unit->headers.items[index]);
    }
    return true;
}

static bool is_given(const struct search *search, const char *name)
{
    for (size_t index = 0; index < search->files.count && !search->files.items[index].inode;
         index++)
        if (strcmp(search->unit->headers.items[index].name, name) == 0)
            return true;
    return false;
}

// `spelling` starts with "NAME" or <NAME>, or else names nothing.
static void follow(struct search *search, const char *includer, char *spelling)
{
    spelling += strspn(spelling, " \t");
    char *end = *spelling == '"'   ? strchr(spelling + 1, '"')
                : *spelling == '<' ? strchr(spelling + 1, '>')
                                   : NULL;
    if (!end)
        return;
    *end = '\0';
    const char *name = spelling + 1;
    const char *slash = *spelling == '"' ? strrchr(includer, '/') : NULL;
    if (*name != '/' && slash && try_place(search, includer, (size_t)(slash + 1 - includer), name))
        return;
    if (*name != '/' && !is_given(search, name))
        FOR_EACH (folder, &search->folders)
            if (try_place(search, *folder, strlen(*folder), name))
                return;
    try_place(search, "", 0, name);
}

static void take_include(struct search *search, const char *includer, char *operand)
{
    if (*operand == '"' || *operand == '<') {
        follow(search, includer, operand);
        return;
    }
    AUTO_FREE char *expanded = malloc(EXPANSION_BYTES);
    search->is_cut |= !expanded || ++search->expanded_count > EXPANDED_LIMIT;
    for (size_t variant = 0; variant < VARIANT_COUNT && expanded && !search->is_cut; variant++)
        if (macros_expand(&search->macros, variant, operand, expanded))
            follow(search, includer, expanded);
}

static char *after_word(char *text, const char *word)
{
    size_t length = strlen(word);
    if (strncmp(text, word, length) != 0 || !text[length] || !strchr(" \t\"<", text[length]))
        return NULL;
    return text + length + strspn(text + length, " \t");
}

static void take_line(struct search *search, const char *includer, char *line)
{
    line += strspn(line, " \t");
    if (*line != '#')
        return;
    line += 1 + strspn(line + 1, " \t");
    char *definition = after_word(line, "define");
    char *operand = after_word(line, "include");
    if (definition)
        POOL_PUSH(&search->scratch, &search->macros, definition);
    else if (operand)
        take_include(search, includer, operand);
}

static char *join_continued_lines(struct pool *pool, struct snapshot_file file)
{
    char *joined = pool_allocate(pool, file.size + 1);
    const char *text = file.text + (strncmp(file.text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    for (char *out = joined; out && *text; text++) {
        if (*text == '\\' && (text[1] == '\n' || text[1] == '\r'))
            text += text[1] == '\r' && text[2] == '\n' ? 2 : 1;
        else
            *out++ = *text;
    }
    return joined;
}

static void blank_comments(char *text)
{
    while (*(text += strcspn(text, "/\"'"))) {
        char *end = text + 1;
        if (*text != '/') {
            while (*end && *end != *text && *end != '\n')
                end += *end == '\\' && end[1] ? 2 : 1;
            end += *end != '\0';
        } else if (*end == '/' || *end == '*') {
            const char *closing = *end == '*' ? strstr(end + 1, "*/") : NULL;
            end += *end == '/' ? strcspn(end, "\r\n")
                   : closing   ? (size_t)(closing + 2 - end)
                               : strlen(end);
            memset(text, ' ', (size_t)(end - text));
        }
        text = end;
    }
}

static void scan(struct search *search, struct snapshot_file file)
{
    search->is_cut |= search->depth == DEPTH_LIMIT;
    char *text = search->depth < DEPTH_LIMIT ? join_continued_lines(&search->scratch, file) : NULL;
    if (!text)
        return;
    blank_comments(text);
    search->depth++;
    for (char *line; (line = strsep(&text, "\r\n"));)
        take_line(search, file.name, line);
    search->depth--;
}

bool includes_gather(struct snapshot_unit *unit, struct pool *pool)
{
    if (!strchr(unit->source.text, '#'))
        return true;
    struct search search = {unit, pool};
    take_options(&search);
    for (size_t index = 0; index < unit->headers.count; index++)
        POOL_PUSH(&search.scratch, &search.files, (struct known_file){0});
    if (!search.scratch.has_failed)
        scan(&search, unit->source);
    pool_free(&search.scratch);
    return !search.is_cut && !search.scratch.has_failed && !pool->has_failed;
}
