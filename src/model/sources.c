#include "model/sources.h"

#include "capture/scan.h"

#define TAB_WIDTH 4
#define LINE_BYTES_LIMIT 4096

// Compilers end a line at LF, at CRLF and at a lone CR.
struct source_text source_text_index(const char *content)
{
    struct source_text text = {content};
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *next = content;
    if (strncmp(next, byte_order_mark, strlen(byte_order_mark)) == 0)
        next += strlen(byte_order_mark);
    while (*next) {
        array_push(&text.line_starts, (uint32_t)(next - content));
        next += strcspn(next, "\r\n");
        next += *next == '\r';
        next += *next == '\n';
    }
    return text;
}

static void build_sources(struct model *model, void *part)
{
    struct sources *sources = part;
    while (sources->by_file.count < model_stacks(model)->files.count)
        array_push(&sources->by_file, (struct source_text){0});
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &source_texts_table);
    SCAN_EACH_ROW (row, &scan) {
        uint64_t file = (uint64_t)scan_integer(&scan, SOURCE_TEXT_FILE, row);
        if (!file || file >= sources->by_file.count || sources->by_file.items[file].content)
            continue;
        struct source_text *text = &sources->by_file.items[file];
        *text = source_text_index(
            arena_copy_text(&sources->contents, scan_text(&scan, SOURCE_TEXT_CONTENT, row)));
        text->is_newer = scan_integer(&scan, SOURCE_TEXT_IS_NEWER, row) > 0;
    }
}

static void free_sources(void *part)
{
    struct sources *sources = part;
    FOR_EACH (text, &sources->by_file)
        array_free(&text->line_starts);
    array_free(&sources->by_file);
    arena_free(&sources->contents);
}

const struct sources *model_sources(struct model *model)
{
    static const struct model_part kind = {sizeof(struct sources), build_sources, free_sources};
    return model_get(model, &kind);
}

bool sources_append_line(const struct sources *sources, uint32_t file, uint32_t line,
                         struct buffer *out)
{
    return source_text_append_line(&sources->by_file.items[file], line, out);
}

bool source_text_append_line(const struct source_text *text, int64_t line, struct buffer *out)
{
    if (line < 1 || (size_t)line > text->line_starts.count)
        return false;
    const char *next = text->content + text->line_starts.items[line - 1];
    size_t start = out->size;
    for (; *next && *next != '\r' && *next != '\n' && out->size - start < LINE_BYTES_LIMIT;
         next++) {
        if (*next == '\t')
            buffer_format(out, "%*s", (int)(TAB_WIDTH - (out->size - start) % TAB_WIDTH), "");
        else
            buffer_append_byte(out, *next);
    }
    return true;
}
