// Changes a project's text in place, as a person would: the rest of the file stays byte for byte.
#include "project/project.h"

#include "base/cleanup.h"
#include "base/file.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>

struct wish {
    const char *name;
    const char *written;
    bool is_placed;
};

struct editor {
    const struct project *project;
    const struct project_key *key;
    ARRAY(struct wish) wishes;
    const char *line_break;
    size_t copied; // of the old text
    struct buffer *text;
};

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (char *end = text + strlen(text); end > text && isblank((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static bool read_wishes(struct editor *editor, char *lines, struct error *error)
{
    for (char *line; (line = strsep(&lines, "\r\n"));) {
        line = trim(line);
        if (!*line)
            continue;
        const char *name = editor->key->name;
        if (editor->key->kind == KEY_VARIABLES)
            name = trim(strsep(&line, "="));
        if (!line)
            return fail_usage(error, "write each variable as NAME=VALUE, not as '%.100s'", name);
        array_push(&editor->wishes, (struct wish){name, trim(line)});
    }
    return true;
}

static void copy_up_to(struct editor *editor, size_t place)
{
    buffer_append(editor->text, buffer_text(&editor->project->text) + editor->copied,
                  place - editor->copied);
    editor->copied = place;
}

static void rewrite(struct editor *editor, const struct project_entry *entry)
{
    size_t written_end = entry->written_start + strlen(entry->written);
    const char *rest = editor->project->text.data + written_end;
    FOR_EACH (wish, &editor->wishes) {
        if (wish->is_placed ||
            (editor->key->kind == KEY_VARIABLES && strcmp(wish->name, entry->name) != 0))
            continue;
        wish->is_placed = true;
        copy_up_to(editor, entry->written_start);
        buffer_format(editor->text, "%s%s", wish->written, *rest == ';' || *rest == '#' ? " " : "");
        editor->copied = written_end;
        return;
    }
    // A comment beside the value outlives it.
    copy_up_to(editor, entry->line_start);
    size_t blank_count = strspn(rest, " \t");
    bool has_comment = rest[blank_count] == ';' || rest[blank_count] == '#';
    editor->copied = has_comment ? written_end + blank_count : entry->line_end;
}

// After the key's last line, or else after the section's; SIZE_MAX where there is no such section.
static size_t place_for_new_lines(const struct editor *editor)
{
    size_t in_section = 0;
    size_t after_key = 0;
    FOR_EACH (section, &editor->project->sections)
        if (strcmp(section->name, editor->key->section) == 0)
            in_section = section->header_end;
    FOR_EACH (entry, &editor->project->entries) {
        if (strcmp(entry->key->section, editor->key->section) == 0)
            in_section = GREATER(in_section, entry->line_end);
        if (entry->key == editor->key)
            after_key = entry->line_end;
    }
    return after_key ?: in_section ?: SIZE_MAX;
}

static void add_new_lines(struct editor *editor)
{
    struct buffer *text = editor->text;
    size_t place = place_for_new_lines(editor);
    copy_up_to(editor, LESSER(place, editor->project->text.size));
    FOR_EACH (wish, &editor->wishes) {
        if (wish->is_placed)
            continue;
        if (text->size && !strchr("\r\n", text->data[text->size - 1]))
            buffer_append_text(text, editor->line_break);
        if (place == SIZE_MAX)
            buffer_format(text, "%s[%s]%s", text->size ? editor->line_break : "",
                          editor->key->section, editor->line_break);
        place = 0;
        buffer_format(text, "%s = %s%s", wish->name, wish->written, editor->line_break);
    }
}

static bool check_result(const struct editor *editor, struct error *error)
{
    AUTO(project_free) struct project result = {editor->project->path, editor->project->keys};
    buffer_append(&result.text, editor->text->data, editor->text->size);
    if (result.text.size > PROJECT_LIMIT_BYTES)
        return fail_usage(error, "a project holds at most %d bytes", PROJECT_LIMIT_BYTES);
    if (!project_parse(&result, error))
        return false;
    FOR_EACH (wish, &editor->wishes) {
        bool is_found = false;
        FOR_EACH (entry, &result.entries)
            is_found |= entry->key == editor->key && strcmp(entry->written, wish->written) == 0 &&
                        (editor->key->kind != KEY_VARIABLES || !strcmp(entry->name, wish->name));
        if (!is_found)
            return fail_with_remedy(error, "put quotes around a word that starts with # or ;",
                                    "the file would not read '%.100s' back as it is",
                                    wish->written);
    }
    return true;
}

bool project_edit(const struct project *project, const struct project_key *key, const char *lines,
                  struct buffer *text, struct error *error)
{
    AUTO_FREE char *copy = memory_copy_text(lines);
    struct editor editor = {project, key, .text = text,
                            .line_break =
                                strstr(buffer_text(&project->text), "\r\n") ? "\r\n" : "\n"};
    bool succeeded = read_wishes(&editor, copy, error);
    if (succeeded) {
        FOR_EACH (entry, &project->entries)
            if (entry->key == key)
                rewrite(&editor, entry);
        add_new_lines(&editor);
        copy_up_to(&editor, project->text.size);
        succeeded = check_result(&editor, error);
    }
    array_free(&editor.wishes);
    return succeeded;
}

bool project_save(const char *path, const struct buffer *text, struct error *error)
{
    // Through a link, to the file itself.
    AUTO_FREE char *real_path = realpath(path, NULL);
    struct stat status;
    bool exists = real_path && stat(real_path, &status) == 0;
    if (exists && access(real_path, W_OK) != 0)
        return fail(error, "cannot write %s: %m", path);
    return file_replace(real_path ?: path, buffer_text(text), text->size, error) &&
           (!exists || chmod(real_path, status.st_mode & 0777) == 0 ||
            fail(error, "cannot keep the permissions of %s: %m", path));
}
