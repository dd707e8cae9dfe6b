#include "kernel/analyze/glsl.h"

#include "base/cleanup.h"

#include <ctype.h>

struct dialect {
    bool is_old;
    bool is_vertex;
    bool is_isolated;
};

static const char *substitute(const struct dialect *dialect, const char *word, size_t length)
{
    // `texture` was then free for a program's own use.
    static const char *const old_words[][2] = {
        {"attribute", "in"},
        {"varying", "in"},
        {"texture", "texture_"},
        {"sample", "sample_"},
        {"texture1D", "texture"},
        {"texture2D", "texture"},
        {"texture3D", "texture"},
        {"textureCube", "texture"},
        {"texture2DLod", "textureLod"},
        {"textureCubeLod", "textureLod"},
        {"texture2DProj", "textureProj"},
        {"gl_FragColor", "fragment_colour_"},
    };
#define IS(text) (strlen(text) == length && strncmp(word, text, length) == 0)
    if (dialect->is_isolated && IS("include"))
        return "include_";
    if (dialect->is_old && dialect->is_vertex && IS("varying"))
        return "out";
    for (size_t index = 0; dialect->is_old && index < LENGTH(old_words); index++)
        if (IS(old_words[index][0]))
            return old_words[index][1];
    return NULL;
}

static void append_words(const struct dialect *dialect, const char *text, struct buffer *out)
{
    while (*text) {
        size_t length = 0;
        while (isalnum((unsigned char)text[length]) || text[length] == '_')
            length++;
        const char *other = substitute(dialect, text, length);
        length = length ?: 1;
        buffer_append(out, other ?: text, other ? strlen(other) : length);
        text += length;
    }
}

// A word may go on in the next line. What is left has no backslash before a line's end.
static void join_lines(const char *text, struct buffer *out)
{
    for (; *text; text++) {
        bool joins =
            (*text == '\n' || *text == '\r') && out->size && out->data[out->size - 1] == '\\';
        if (joins)
            buffer_truncate(out, out->size - 1);
        else
            buffer_append_byte(out, *text);
        text += joins && text[0] == '\r' && text[1] == '\n';
    }
}

void glsl_prepare(const char *source, const char *stage, bool is_isolated, struct buffer *out)
{
    AUTO(buffer_free) struct buffer joined = {0};
    if (is_isolated)
        join_lines(source, &joined);
    source = is_isolated ? buffer_text(&joined) : source;
    const char *directive = strstr(source, "#version");
    char *rest = NULL;
    long version = directive ? strtol(directive + strlen("#version"), &rest, 10) : 0;
    struct dialect dialect = {version < 140, strcmp(stage, "vert") == 0, is_isolated};
    if (version == 300 || dialect.is_old) {
        size_t line = 1;
        for (const char *letter = source; directive && letter < directive; letter++)
            line += *letter == '\n';
        bool has_colour = dialect.is_old && strstr(source, "gl_FragColor");
        buffer_format(out, "#version %s\n%s#line %zu\n", dialect.is_old ? "450" : "310 es",
                      has_colour ? "out vec4 fragment_colour_;\n" : "", line);
        source = directive ? rest + strcspn(rest, "\n") : source;
    }
    append_words(&dialect, source, out);
}
