#include "table/escape.h"

#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <wchar.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

struct character {
    wchar_t code;
    const char *bytes;
    size_t size;
    int width; // -1 where it does not print
};

static locale_t utf8_locale;

static void load_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static struct character decode(const char **text)
{
    const char *start = (*text)++;
    if ((unsigned char)*start < 0x80)
        return (struct character){*start, start, 1, *start < ' ' || *start == 0x7f ? -1 : 1};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_locale);
    locale_t previous = uselocale(utf8_locale);
    struct character character = {0xfffd, REPLACEMENT_CHARACTER, 3, 1};
    wchar_t code;
    size_t size = mbrtowc(&code, start, strnlen(start, 4), &(mbstate_t){0});
    if (size <= 4 && code <= 0x10ffff) {
        character = (struct character){code, start, size, wcwidth(code)};
        *text = start + size;
    }
    uselocale(previous);
    return character;
}

// Copies the run of printable ASCII that no medium treats specially.
static size_t copy_plain(struct buffer *out, const char **text)
{
    const char *start = *text;
    const char *end = start;
    while (*end >= ' ' && *end < 0x7f && *end != '"' && *end != '\\')
        end++;
    buffer_append(out, start, (size_t)(end - start));
    *text = end;
    return (size_t)(end - start);
}

// Control characters, and those that reorder the text around them.
static bool is_unsafe(struct character character)
{
    return character.width < 0 || (character.code >= 0x202a && character.code <= 0x202e) ||
           (character.code >= 0x2066 && character.code <= 0x2069);
}

static size_t spell_out(struct buffer *out, wchar_t code)
{
    size_t start = out->size;
    if (code == '\n' || code == '\t' || code == '\r')
        buffer_append_text(out, code == '\n' ? "\\n" : code == '\t' ? "\\t" : "\\r");
    else
        buffer_format(out, "\\u%04x", (unsigned)code);
    return out->size - start;
}

void escape_json(struct buffer *out, const char *text)
{
    buffer_append_byte(out, '"');
    for (copy_plain(out, &text); *text; copy_plain(out, &text)) {
        struct character character = decode(&text);
        if (character.code == '"' || character.code == '\\')
            buffer_append_byte(out, '\\');
        if (is_unsafe(character) && character.code <= 0xffff)
            spell_out(out, character.code);
        else
            buffer_append(out, character.bytes, character.size);
    }
    buffer_append_byte(out, '"');
}

// Control characters in `kept` pass unchanged. Returns the width.
static size_t copy_printable(struct buffer *out, const char *text, const char *kept,
                             bool doubles_quotes)
{
    size_t width = copy_plain(out, &text);
    for (; *text; width += copy_plain(out, &text)) {
        struct character character = decode(&text);
        if (doubles_quotes && character.code == '"')
            buffer_append_byte(out, '"');
        if (is_unsafe(character) && !strchr(kept, character.bytes[0])) {
            width += spell_out(out, character.code);
        } else {
            buffer_append(out, character.bytes, character.size);
            width += (size_t)GREATER(character.width, 0);
        }
    }
    return width;
}

void escape_csv(struct buffer *out, const char *text)
{
    bool is_quoted = strpbrk(text, ",;\"\n\r\t");
    if (is_quoted)
        buffer_append_byte(out, '"');
    char first = text[strspn(text, " \n")];
    if (first && strchr("=+-@\t\r", first))
        buffer_append_byte(out, '\'');
    copy_printable(out, text, "\n\r\t", true);
    if (is_quoted)
        buffer_append_byte(out, '"');
}

size_t escape_terminal(struct buffer *out, const char *text)
{
    return copy_printable(out, text, "", false);
}

void escape_terminal_lines(struct buffer *out, const char *text)
{
    copy_printable(out, text, "\n\t", false);
}
