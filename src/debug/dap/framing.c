#include "debug/dap/framing.h"

#include <string.h>

#define REMEDY "--dap is for an editor; without it there is a console"

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r';
}

static bool read_length(const char *text, const char *end, size_t *length, struct error *error)
{
    while (text < end && is_blank(*text))
        text++;
    const char *first = text;
    for (*length = 0; text < end && *text >= '0' && *text <= '9'; text++)
        if ((*length = *length * 10 + (size_t)(*text - '0')) > DAP_MESSAGE_LIMIT_BYTES)
            return fail(error, "a DAP message can have at most %d bytes", DAP_MESSAGE_LIMIT_BYTES);
    bool has_digits = text > first;
    while (text < end && is_blank(*text))
        text++;
    return (has_digits && text == end) ||
           fail_with_remedy(error, REMEDY, "a DAP message's Content-Length is no number");
}

bool dap_find_frame(const char *bytes, size_t size, struct dap_frame *frame, struct error *error)
{
    static const char name[] = "Content-Length:";
    *frame = (struct dap_frame){0};
    bool has_length = false;
    size_t length = 0;
    size_t searched = LESSER(size, (size_t)DAP_HEADER_LIMIT_BYTES);
    for (size_t start = 0; start < searched;) {
        const char *line = bytes + start;
        const char *end = memchr(line, '\n', searched - start);
        if (!end)
            break;
        size_t line_bytes = (size_t)(end - line);
        bool is_first = !start;
        start += line_bytes + 1;
        if (line_bytes >= strlen(name) && !strncasecmp(line, name, strlen(name))) {
            if (!(has_length = read_length(line + strlen(name), end, &length, error)))
                return false;
        } else if (line_bytes > (*line == '\r')) {
            if (!memchr(line, ':', line_bytes))
                return fail_with_remedy(error, REMEDY, "the input is not a DAP message");
        } else if (has_length) {
            *frame = size - start >= length ? (struct dap_frame){start, length} : *frame;
            return true;
        } else if (!is_first) {
            return fail_with_remedy(error, REMEDY, "a DAP message has no Content-Length");
        }
    }
    return size < DAP_HEADER_LIMIT_BYTES ||
           fail_with_remedy(error, REMEDY, "a DAP message's headers can have at most %d bytes",
                            DAP_HEADER_LIMIT_BYTES);
}
