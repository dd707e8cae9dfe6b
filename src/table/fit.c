#include "table/fit.h"

#include "base/cleanup.h"
#include "table/escape.h"

#include <sys/ioctl.h>

#define WIDEST 100

size_t fit_line_width(FILE *stream)
{
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 || !size.ws_col)
        return WIDEST;
    return GREATER(LESSER((size_t)size.ws_col, (size_t)WIDEST), (size_t)FIT_NARROWEST);
}

// Appends as many whole characters as fit, and gives the rest of the text.
static const char *append_fitting(struct buffer *out, const char *text, size_t *room)
{
    while (*text) {
        char character[5] = {*text};
        size_t size = 1;
        for (; size < 4 && (text[size] & 0xc0) == 0x80; size++)
            character[size] = text[size];
        size_t start = out->size;
        size_t width = escape_terminal(out, character);
        if (width > *room) {
            buffer_truncate(out, start);
            break;
        }
        *room -= width;
        text += size;
    }
    return text;
}

void fit_field(struct buffer *out, const char *text, size_t width)
{
    size_t start = out->size;
    size_t room = width;
    if (*append_fitting(out, text, &room)) {
        buffer_truncate(out, start);
        room = width - 3;
        append_fitting(out, text, &room);
        buffer_append_text(out, "...");
    }
    buffer_format(out, "%*s", (int)room, "");
}

void fit_wrapped(struct buffer *out, const char *text, int indent, size_t width, size_t line_limit)
{
    for (size_t line = 1; line < line_limit; line++) {
        size_t start = out->size;
        size_t room = width;
        const char *rest = append_fitting(out, text, &room);
        if (!*rest)
            return;
        const char *space = memrchr(text, ' ', (size_t)(rest - text) + 1);
        if (space && space > text) {
            AUTO_FREE char *words = strndup(text, (size_t)(space - text));
            buffer_truncate(out, start);
            escape_terminal(out, words ?: "");
            rest = space + 1;
        }
        buffer_format(out, "\n%*s", indent, "");
        text = rest;
    }
    fit_field(out, text, width);
}

void fit_end_line(struct buffer *out)
{
    while (out->size && out->data[out->size - 1] == ' ')
        buffer_truncate(out, out->size - 1);
    buffer_append_byte(out, '\n');
}
