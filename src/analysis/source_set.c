#include "analysis/source_set.h"

#include "analysis/job.h"
#include "analysis/text.h"
#include "base/cleanup.h"
#include "base/file.h"
#include "base/text_file.h"

#include <sys/stat.h>
#include <xxhash.h>

bool source_set_read_text(const char *path, struct buffer *text, struct error *error)
{
    return text_file_read(path, SOURCE_LIMIT_BYTES, text, error);
}

static struct source_text **find(struct source_set *sources, const char *path)
{
    AUTO_FREE char *plain = file_plain_path(path);
    size_t number = intern_text(&sources->paths, plain);
    if (number == sources->files.count)
        array_push(&sources->files, NULL);
    return &sources->files.items[number];
}

const struct source_text *source_set_load(struct source_set *sources, const char *path)
{
    struct source_text **slot = find(sources, path);
    if (*slot)
        return *slot;
    struct source_text *file = *slot = NEW(struct source_text);
    struct stat status;
    struct error error;
    file->is_present = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                       source_set_read_text(path, &file->text, &error);
    file->hash = file->is_present ? XXH3_64bits(file->text.data, file->text.size) : 0;
    return file;
}

void source_set_add(struct source_set *sources, const char *name, const char *text, size_t size)
{
    struct source_text **slot = find(sources, name);
    if (*slot)
        return;
    *slot = NEW(struct source_text);
    (*slot)->is_present = true;
    (*slot)->hash = XXH3_64bits(text, size);
    buffer_append(&(*slot)->text, text, size);
}

// A line ends in LF, CRLF or CR, as it does for the compiler.
static void index_lines(struct source_text *file)
{
    const char *text = buffer_text(&file->text);
    array_push(&file->line_starts, 0);
    for (size_t index = 0; index < file->text.size; index++)
        if (text[index] == '\n' || (text[index] == '\r' && text[index + 1] != '\n'))
            array_push(&file->line_starts, index + 1);
}

const char *source_set_line(struct source_set *sources, const char *path, int64_t line,
                            struct buffer *scratch)
{
    struct source_text *file = path ? *find(sources, path) : NULL;
    if (!file || !file->is_present)
        return NULL;
    if (!file->line_starts.count)
        index_lines(file);
    if (line < 1 || (size_t)line > file->line_starts.count)
        return NULL;
    const char *start = buffer_text(&file->text) + file->line_starts.items[line - 1];
    buffer_truncate(scratch, 0);
    // Generated sources can be one line of megabytes, which every instruction would repeat.
    size_t length = strnlen(start, 400);
    memcpy(buffer_extend(scratch, length), start, length);
    scratch->data[strcspn(scratch->data, "\r\n")] = '\0';
    return text_trim(scratch->data);
}

void source_set_free(struct source_set *sources)
{
    FOR_EACH (file, &sources->files) {
        if (*file) {
            buffer_free(&(*file)->text);
            array_free(&(*file)->line_starts);
            free(*file);
        }
    }
    array_free(&sources->files);
    intern_free(&sources->paths);
}
