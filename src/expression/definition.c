#include "expression/definition.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

// Past blanks, comments, literals and directives.
static const char *next_token(const char *text)
{
    for (;;) {
        if (!strncmp(text, "/*", 2)) {
            const char *end = strstr(text + 2, "*/");
            text = end ? end + 2 : text + strlen(text);
        } else if (*text == '#' || !strncmp(text, "//", 2)) {
            while (*text && (*text != '\n' || text[-1 - (text[-1] == '\r')] == '\\'))
                text++;
        } else if (*text == '"' || *text == '\'') {
            char quote = *text++;
            while (*text && *text != quote && *text != '\n')
                text += 1 + (*text == '\\' && text[1]);
            text += *text == quote;
        } else if (isspace((unsigned char)*text)) {
            text++;
        } else {
            return text;
        }
    }
}

static size_t token_length(const char *token)
{
    size_t length = 0;
    while (is_in_name(token[length]))
        length++;
    return length ?: 1;
}

// Whether parameters and a body follow. `text` moves past what was read.
static bool skip_to_body(const char **text)
{
    *text = next_token(*text);
    if (**text != '(')
        return false;
    int depth = 0;
    do {
        depth += (**text == '(') - (**text == ')');
        *text = next_token(*text + 1);
    } while (depth && **text);
    return **text == '{';
}

struct definition definition_find(const char *text, const char *name)
{
    struct definition found = {0};
    if (!strstr(text, name))
        return found;
    for (const char *token = next_token(text); *token;) {
        size_t length = token_length(token);
        const char *rest = token + length;
        if (length == strlen(name) && !strncmp(token, name, length)) {
            if (skip_to_body(&rest)) {
                for (found.line = 1; text < token; text++)
                    found.line += *text == '\n';
                return found;
            }
        } else if (strchr(";{}", *token)) {
            found.is_kernel = false;
        } else {
            // Programs that are also built as CUDA hide the keyword behind macros such as KERNEL.
            found.is_kernel |= !strncasecmp(token + strspn(token, "_"), "kernel", strlen("kernel"));
        }
        token = next_token(rest);
    }
    return (struct definition){0};
}

static bool token_is(const char *token, const char *word)
{
    return token_length(token) == strlen(word) && !strncmp(token, word, strlen(word));
}

bool definition_next_sampler(const char **text, struct buffer *name, struct buffer *value)
{
    int depth = 0;
    bool has_type = false;
    const char *last = "";
    const char *token = next_token(*text);
    for (; *token && !(has_type && *token == '=');
         token = next_token(token + token_length(token))) {
        depth += (*token == '{' || *token == '(') - (*token == '}' || *token == ')');
        has_type = !depth && (token_is(token, "sampler_t") || (has_type && is_in_name(*token)));
        last = token;
    }
    if (!*token)
        return false;
    buffer_append(name, last, token_length(last));
    for (token++; *(*text = next_token(token)) && **text != ';' && (depth || **text != ',');) {
        depth += (**text == '(') - (**text == ')');
        if (*text != token)
            buffer_append_byte(value, ' ');
        buffer_append(value, *text, token_length(*text));
        token = *text + token_length(*text);
    }
    return true;
}
