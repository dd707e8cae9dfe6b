#include "expression/tokens.h"

#include "base/cleanup.h"

#include <ctype.h>
#include <errno.h>

// Macros may expand to nothing, so the tokens that come out do not bound the work.
#define WORK_LIMIT (16 * EXPRESSION_TOKEN_LIMIT)

struct expansion {
    struct expression_world *world;
    struct arena *arena;
    struct error *error;
    const char *active[EXPRESSION_DEPTH_LIMIT]; // the macros being expanded; "" for an argument
    size_t depth;
    size_t work;
};

static bool is_name_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || byte & 0x80;
}

static size_t measure(const char *text, enum token_kind *kind)
{
    static const char *const pairs[] = {
        "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "##"};
    size_t length = 1;
    *kind = TOKEN_SIGN;
    if (isdigit((unsigned char)text[*text == '.'])) {
        *kind = TOKEN_NUMBER;
        while (is_name_byte(text[length]) || text[length] == '.' ||
               ((text[length] == '+' || text[length] == '-') && strchr("eEpP", text[length - 1])))
            length++;
    } else if (is_name_byte(*text)) {
        *kind = TOKEN_NAME;
        while (is_name_byte(text[length]))
            length++;
    } else if (*text == '\'') {
        *kind = TOKEN_CHARACTER;
        while (text[length] && text[length] != '\'')
            length += text[length] == '\\' && text[length + 1] ? 2 : 1;
        length += text[length] != '\0';
    }
    for (size_t index = 0; index < LENGTH(pairs); index++)
        if (strncmp(text, pairs[index], 2) == 0)
            length = 2;
    return length;
}

static bool add(struct expansion *expansion, token_list *tokens, struct token token)
{
    if (tokens->count >= EXPRESSION_TOKEN_LIMIT || ++expansion->work > WORK_LIMIT)
        return fail(expansion->error, "the expression has more than %d tokens",
                    EXPRESSION_TOKEN_LIMIT);
    array_push(tokens, token);
    return true;
}

static bool cut(struct expansion *expansion, const char *text, token_list *tokens)
{
    while (*(text += strspn(text, " \t\r\n"))) {
        struct token token = {0};
        size_t length = measure(text, &token.kind);
        token.text = arena_copy(expansion->arena, text, length);
        text += length;
        if (!add(expansion, tokens, token))
            return false;
    }
    return true;
}

static bool expand(struct expansion *expansion, const char *macro, const struct token *tokens,
                   size_t count, token_list *out);

// Of the call that opens at `call[0]`: where argument `wanted` lies. Gives the number of arguments,
// and the index of the closing parenthesis in `end`; 0 where there is none.
static size_t find_argument(const struct token *call, size_t count, size_t wanted, size_t span[2],
                            size_t *end)
{
    size_t argument = 0;
    for (size_t index = 0, depth = 0; index < count; index++) {
        depth += token_is(&call[index], "(");
        bool closes = depth == 1 && token_is(&call[index], ")");
        if (closes || (depth == 1 && token_is(&call[index], ","))) {
            if (argument == wanted)
                span[1] = index;
            if (++argument == wanted)
                span[0] = index + 1;
        }
        if (closes) {
            *end = index;
            return argument;
        }
        depth -= token_is(&call[index], ")");
    }
    return 0;
}

// `call` starts at the macro's name. Moves `used` past its arguments.
static bool substitute(struct expansion *expansion, struct expression_macro macro,
                       const struct token *call, size_t count, size_t *used, token_list *out)
{
    AUTO(array_free) token_list parameters = {0}, body = {0};
    if (!cut(expansion, macro.parameters, &parameters) || !cut(expansion, macro.body, &body))
        return false;
    size_t end = 0;
    size_t given = find_argument(call + 1, count - 1, 0, (size_t[2]){0}, &end);
    if (!given || given != parameters.count / 2)
        return fail(expansion->error, "the macro is %s%s", call->text, macro.parameters);
    *used += end + 1;
    FOR_EACH (token, &body) {
        size_t index = 0;
        while (index < given && (token->kind != TOKEN_NAME ||
                                 !token_is(token, parameters.items[2 * index + 1].text)))
            index++;
        size_t span[2] = {1};
        if (index < given)
            find_argument(call + 1, count - 1, index, span, &end);
        if (index < given ? !expand(expansion, "", call + 1 + span[0], span[1] - span[0], out)
                          : !add(expansion, out, *token))
            return false;
    }
    return true;
}

static bool expand(struct expansion *expansion, const char *macro, const struct token *tokens,
                   size_t count, token_list *out)
{
    if (expansion->depth == LENGTH(expansion->active))
        return fail(expansion->error, "macros are nested more than %d deep",
                    EXPRESSION_DEPTH_LIMIT);
    expansion->active[expansion->depth++] = macro;
    for (size_t index = 0; index < count; index++) {
        struct token token = tokens[index];
        for (size_t level = 0; level < expansion->depth; level++)
            token.is_final |= token_is(&token, expansion->active[level]);
        struct expression_macro found = {0};
        if (token.kind == TOKEN_NAME && !token.is_final)
            found = expansion->world->find_macro(expansion->world, token.text);
        bool is_called = index + 1 < count && token_is(&tokens[index + 1], "(");
        if (!found.body || (found.parameters && !is_called)) {
            if (!add(expansion, out, token))
                return false;
            continue;
        }
        AUTO(array_free) token_list body = {0};
        if (found.parameters
                ? !substitute(expansion, found, tokens + index, count - index, &index, &body)
                : !cut(expansion, found.body, &body))
            return false;
        if (!expand(expansion, token.text, body.items, body.count, out))
            return false;
    }
    expansion->depth--;
    return true;
}

bool tokens_read(struct expression_world *world, struct arena *arena, const char *text,
                 token_list *tokens, struct error *error)
{
    struct expansion expansion = {world, arena, error};
    AUTO(array_free) token_list plain = {0};
    if (!cut(&expansion, text, &plain) || !expand(&expansion, "", plain.items, plain.count, tokens))
        return false;
    array_push(tokens, (struct token){TOKEN_END, ""});
    return true;
}

static bool read_character(const char *text, union scalar *value)
{
    static const char escapes[] = "n\nt\tr\ra\ab\bf\fv\v\\\\''\"\"";
    char *end = (char *)text + 2;
    long code = (unsigned char)text[1];
    if (!code)
        return false;
    if (code == '\\') {
        const char *escape = text[2] ? strchr(escapes, text[2]) : NULL;
        if (escape && (escape - escapes) % 2 == 0) {
            code = (unsigned char)escape[1];
            end++;
        } else {
            code = text[2] == 'x' ? strtol(text + 3, &end, 16) : strtol(text + 2, &end, 8);
        }
    }
    *value = scalar_fit(datatype_integer(1, true), (union scalar){.integer = code});
    return strcmp(end, "'") == 0;
}

static const struct datatype *read_real(const char *text, union scalar *value)
{
    char *suffix;
    value->real = strtod(text, &suffix);
    if (strcasecmp(suffix, "f") == 0)
        value->real = strtof(text, NULL);
    if (*suffix && (suffix[1] || !strchr("fFhH", *suffix)))
        return NULL;
    const struct datatype *type = datatype_real(!*suffix ? 8 : strchr("fF", *suffix) ? 4 : 2);
    *value = scalar_fit(type, *value);
    return type;
}

static const struct datatype *read_integer(const char *text, union scalar *value)
{
    bool is_binary = strncasecmp(text, "0b", 2) == 0;
    char *suffix;
    errno = 0;
    value->bits = is_binary ? strtoull(text + 2, &suffix, 2) : strtoull(text, &suffix, 0);
    if (errno || suffix[strspn(suffix, "uUlL")] || strlen(suffix) > 3)
        return NULL;
    bool is_unsigned = strpbrk(suffix, "uU");
    uint64_t largest = is_unsigned || *text == '0' ? UINT32_MAX : INT32_MAX;
    if (strpbrk(suffix, "lL") || value->bits > largest)
        return datatype_integer(8, !is_unsigned && value->bits <= INT64_MAX);
    return datatype_integer(4, !is_unsigned && value->bits <= INT32_MAX);
}

bool token_value(const struct token *token, const struct datatype **type, union scalar *value,
                 struct error *error)
{
    if (token->kind == TOKEN_CHARACTER) {
        *type = datatype_integer(4, true);
        return read_character(token->text, value) ||
               fail(error, "%s is not a character", token->text);
    }
    bool is_real = strpbrk(token->text, strncasecmp(token->text, "0x", 2) == 0 ? "pP" : ".eE");
    *type = is_real ? read_real(token->text, value) : read_integer(token->text, value);
    return *type || fail(error, "%s is not a number that a type can hold", token->text);
}
