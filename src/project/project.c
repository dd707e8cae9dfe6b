#include "project/project.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "project/keys.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <libgen.h>
#include <pthread.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

// inih says neither where a value is nor that a section has begun, so the lines are fed from here.
struct reading {
    struct project *project;
    int line;
    size_t line_start;
    size_t line_end;
    const char *fed; // inih's copy of the line, from `fed_start` on
    size_t fed_start;
    bool is_header;
    const char *section;
    int failed_line;
    struct error *error;
};

static bool fail_here(struct reading *reading)
{
    reading->failed_line = reading->line;
    return false;
}

// Where a header has been fed, a made-up entry follows it, by which inih tells the section's name.
static char *feed_line(char *line, int size, void *context)
{
    struct reading *reading = context;
    const struct buffer *text = &reading->project->text;
    if (reading->failed_line)
        return NULL;
    if (reading->is_header)
        return memcpy(line, "header=", sizeof "header=");
    if (reading->line_end == text->size)
        return NULL;
    reading->line++;
    reading->line_start = reading->line_end;
    const char *start = text->data + reading->line_start;
    if (strncmp(start, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        start += strlen(BYTE_ORDER_MARK);
        reading->line_start += strlen(BYTE_ORDER_MARK);
    }
    start += strspn(start, " \t");
    size_t length = strcspn(start, "\r\n");
    const char *end = start + length;
    end += *end == '\r';
    end += *end == '\n';
    reading->line_end = (size_t)(end - text->data);
    if (length >= (size_t)size - 2) {
        error_set(reading->error, false, "put the command into a script",
                  "the line is longer than the limit of %d bytes", PROJECT_LINE_LIMIT_BYTES);
        fail_here(reading);
        return NULL;
    }
    snprintf(line, (size_t)size, "%.*s", (int)length, start);
    reading->fed = line;
    reading->fed_start = (size_t)(start - text->data);
    reading->is_header = *line == '[';
    return line;
}

// Past one byte, or past all that it quotes or escapes. A quote that is never closed is one byte.
static const char *skip_piece(const char *piece)
{
    const char *end = piece + 1;
    bool is_quote = *piece == '"' || *piece == '\'';
    while (is_quote && *end && *end != *piece)
        end += 1 + (*piece == '"' && *end == '\\' && end[1]);
    return *end && (is_quote || *piece == '\\') ? end + 1 : piece + 1;
}

// A comment starts at a ; or # that begins a word and is not quoted. inih knows no quotes.
static size_t length_before_comment(const char *value)
{
    const char *end = value;
    for (const char *next = value; *next; next = skip_piece(next)) {
        if ((*next == ';' || *next == '#') && (next == value || next > end))
            break;
        if (!isblank((unsigned char)*next))
            end = skip_piece(next);
    }
    return (size_t)(end - value);
}

// Text that is pasted from a web page brings characters that only look like blanks and quotes.
static bool check_lookalikes(const char *written, struct error *error)
{
    static const char *const lookalikes[][2] = {
        {"\u00a0", "no-break space"}, {"\u201c", "curly quote"}, {"\u2018", "curly quote"}};
    for (const char *next = written; *next; next = skip_piece(next))
        for (size_t index = 0; index < LENGTH(lookalikes); index++)
            if (strncmp(next, *lookalikes[index], strlen(*lookalikes[index])) == 0)
                return fail_with_remedy(error, "type a plain one, or quote it if it is meant",
                                        "the value has a %s", lookalikes[index][1]);
    return true;
}

static bool decode(struct project *project, struct project_entry *entry, struct error *error)
{
    AUTO(array_free) shell_words words = {0};
    bool is_closed = words_split(entry->written, &project->texts, &words);
    bool is_quoted = *entry->written == '"' || *entry->written == '\'';
    bool has_words = entry->key->kind == KEY_WORDS;
    if (!is_closed && (is_quoted || has_words))
        return fail_with_remedy(error, "close it on the same line", "a quote is left open");
    if (!check_lookalikes(entry->written, error))
        return false;
    entry->value = is_quoted && !has_words && words.count == 1 ? *words.items : entry->written;
    return !*entry->value || !entry->key->check ||
           entry->key->check(entry->key->context, entry->value, error);
}

static bool check_is_first(const struct project *project, const struct project_entry *entry,
                           struct error *error)
{
    if (entry->key->kind == KEY_LIST)
        return true;
    FOR_EACH (other, &project->entries)
        if (other->key == entry->key &&
            (entry->key->kind != KEY_VARIABLES || strcmp(other->name, entry->name) == 0))
            return fail_with_remedy(error, "keep one of the two", "'%.100s' is set on line %d too",
                                    entry->name, other->line);
    return true;
}

static bool add_entry(struct reading *reading, const char *name, const char *value)
{
    struct project *project = reading->project;
    struct project_entry entry = {
        .key = project_find_key(project->keys, reading->section, name),
        .name = arena_copy_text(&project->texts, name),
        .written = arena_copy(&project->texts, value, length_before_comment(value)),
        .line = reading->line,
        .line_start = reading->line_start,
        .written_start = reading->fed_start + (size_t)(value - reading->fed),
        .line_end = reading->line_end,
    };
    if (!entry.key) {
        keys_explain_unknown(project->keys, reading->section, name, reading->error);
        return false;
    }
    if (entry.key->kind == KEY_VARIABLES && (!*name || strpbrk(name, " \t")))
        return fail_with_remedy(reading->error, "write NAME = VALUE",
                                "'%.100s' is not the name of a variable", name);
    if (project->entries.count == PROJECT_ENTRY_LIMIT)
        return fail(reading->error, "a project holds at most %d keys", PROJECT_ENTRY_LIMIT);
    if (!decode(project, &entry, reading->error) ||
        !check_is_first(project, &entry, reading->error))
        return false;
    array_push(&project->entries, entry);
    return true;
}

static bool begin_section(struct reading *reading, const char *written)
{
    struct project *project = reading->project;
    reading->is_header = false;
    char name[64] = "";
    sscanf(written, " %63s", name);
    reading->section = keys_find_section(project->keys, name, reading->error);
    if (reading->section)
        array_push(&project->sections,
                   (struct project_section){reading->section, reading->line_end});
    return reading->section;
}

static int take_pair(void *context, const char *section, const char *name, const char *value)
{
    struct reading *reading = context;
    return (reading->is_header ? begin_section(reading, section)
                               : add_entry(reading, name, value)) ||
           fail_here(reading);
}

static void configure_inih(void)
{
    ini_allow_multiline = false;
    ini_allow_inline_comments = false;
    ini_stop_on_first_error = true;
    ini_use_stack = false;
    ini_max_line = ini_initial_alloc = PROJECT_LINE_LIMIT_BYTES + 3;
}

bool project_parse(struct project *project, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, configure_inih);
    if (strlen(buffer_text(&project->text)) != project->text.size)
        return fail_with_remedy(error, "save it as UTF-8, not as UTF-16",
                                "%s is not plain text: it has NUL bytes", project->path);
    struct error cause;
    error_set(&cause, false, "start a comment with # or ;",
              "this is neither `key = value` nor a [section]");
    struct reading reading = {project, .section = "", .error = &cause};
    if (!ini_parse_stream(feed_line, &reading, take_pair, &reading) && !reading.failed_line)
        return true;
    return fail_with_remedy(error, cause.remedy, "%s, line %d: %s", project->path, reading.line,
                            cause.message);
}

bool project_read(struct project *project, bool may_be_missing, struct error *error)
{
    if (access(project->path, F_OK) != 0 && errno == ENOENT)
        return may_be_missing ||
               fail_with_remedy(
                   error, "make one with `hetscope view --project`, or name it: --project=FILE",
                   "there is no %s", project->path);
    return file_read(project->path, PROJECT_LIMIT_BYTES, &project->text, error) &&
           project_parse(project, error);
}

void project_free(struct project *project)
{
    buffer_free(&project->text);
    array_free(&project->entries);
    array_free(&project->sections);
    arena_free(&project->texts);
}

const struct project_entry *project_find(const struct project *project, const char *section,
                                         const char *name)
{
    const struct project_key *key = project_find_key(project->keys, section, name);
    FOR_EACH (entry, &project->entries)
        if (entry->key == key && *entry->value)
            return entry;
    return NULL;
}

const char *project_resolve(struct project *project, const char *path)
{
    AUTO_FREE char *copy = memory_copy_text(project->path);
    const char *folder = dirname(copy);
    const char *home = getenv("HOME");
    if (*path == '~' && (!path[1] || path[1] == '/') && home) {
        folder = home;
        path += path[1] ? 2 : 1;
    }
    if (*path == '/' || strcmp(folder, ".") == 0)
        return arena_copy_text(&project->texts, *path ? path : ".");
    AUTO_FREE char *joined = memory_format("%s%s%s", folder, *path ? "/" : "", path);
    return arena_copy_text(&project->texts, joined);
}

const char *project_capture_folder(struct project *project)
{
    const struct project_entry *entry = project_find(project, "record", "captures");
    return project_resolve(project, entry ? entry->value : "");
}
