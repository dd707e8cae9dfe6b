#include "snapshot/macros.h"

#include "base/cleanup.h"

#include <ctype.h>
#include <string.h>

#define DEPTH_LIMIT 16
#define STEP_LIMIT 256
#define PARAMETER_LIMIT 8

struct slice {
    const char *start;
    size_t size;
};

struct output {
    char text[EXPANSION_BYTES];
    size_t size;
};

struct expansion {
    const macro_definitions *macros;
    size_t variant;
    size_t steps;
    bool has_failed;
    size_t depth;
    const char *open[DEPTH_LIMIT]; // a macro is not expanded inside itself
};

struct use {
    size_t count;
    struct slice parameters[PARAMETER_LIMIT];
    struct slice arguments[PARAMETER_LIMIT];
};

static void expand(struct expansion *expansion, struct slice text, struct output *out);

static void append(struct expansion *expansion, struct output *out, struct slice text)
{
    expansion->has_failed |= text.size >= sizeof out->text - out->size;
    if (expansion->has_failed)
        return;
    memcpy(out->text + out->size, text.start, text.size);
    out->size += text.size;
    out->text[out->size] = '\0';
}

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

// A name or a number, a string, or one other character.
static struct slice token_at(const char *start, const char *end)
{
    const char *at = start + 1;
    if (*start == '"') {
        const char *closing = memchr(at, '"', (size_t)(end - at));
        at = closing ? closing + 1 : end;
    }
    while (is_in_name(*start) && at < end && is_in_name(*at))
        at++;
    return (struct slice){start, (size_t)(at - start)};
}

static const char *find_definition(const struct expansion *expansion, struct slice name)
{
    const char *found = NULL;
    size_t skipped = 0;
    for (size_t index = expansion->macros->count; index-- > 0;) {
        const char *definition = expansion->macros->items[index];
        if (strncmp(definition, name.start, name.size) != 0 || is_in_name(definition[name.size]))
            continue;
        found = definition;
        if (skipped++ == expansion->variant)
            break;
    }
    for (size_t level = 0; level < expansion->depth; level++)
        if (expansion->open[level] == found)
            return NULL;
    return found;
}

// Of the list whose parenthesis `at` points to. Gives what follows it, or NULL.
static const char *split_list(const char *at, const char *end, struct slice *items, size_t *count)
{
    const char *start = at + 1;
    *count = 0;
    for (int level = 0; at < end && *count < PARAMETER_LIMIT; at += token_at(at, end).size) {
        level += (*at == '(') - (*at == ')');
        if (level > 1 || (level == 1 && *at != ','))
            continue;
        struct slice item = {skip_blanks(start), (size_t)(at - skip_blanks(start))};
        while (item.size && isblank((unsigned char)item.start[item.size - 1]))
            item.size--;
        items[(*count)++] = item;
        start = at + 1;
        if (!level)
            return start;
    }
    return NULL;
}

static const struct slice *argument_named(const struct use *use, struct slice name)
{
    for (size_t index = 0; index < use->count; index++)
        if (use->parameters[index].size == name.size &&
            memcmp(use->parameters[index].start, name.start, name.size) == 0)
            return &use->arguments[index];
    return NULL;
}

static void substitute(struct expansion *expansion, const char *body, const struct use *use,
                       struct output *out)
{
    const char *end = body + strlen(body);
    bool is_pasted = false;
    for (const char *at = skip_blanks(body); at < end;) {
        bool is_quoted = *at == '#' && *skip_blanks(at + 1);
        struct slice token = token_at(is_quoted ? skip_blanks(at + 1) : at, end);
        at = token.start + token.size;
        bool pastes = strncmp(skip_blanks(at), "##", 2) == 0;
        const struct slice *argument = argument_named(use, token);
        append(expansion, out, (struct slice){"\"", is_quoted});
        if (argument && !is_quoted && !pastes && !is_pasted)
            expand(expansion, *argument, out);
        else
            append(expansion, out, argument ? *argument : token);
        append(expansion, out, (struct slice){"\"", is_quoted});
        is_pasted = pastes;
        at = pastes ? skip_blanks(skip_blanks(at) + 2) : at;
    }
}

// Gives what follows the macro's use, or NULL where the name is not one.
static const char *expand_macro(struct expansion *expansion, struct slice name, const char *end,
                                struct output *out)
{
    const char *definition = is_in_name(*name.start) ? find_definition(expansion, name) : NULL;
    if (!definition)
        return NULL;
    const char *body = definition + name.size;
    const char *rest = name.start + name.size;
    struct use use = {0};
    if (*body == '(') {
        size_t count = 0;
        body = split_list(body, body + strlen(body), use.parameters, &use.count);
        rest = skip_blanks(rest);
        rest = rest < end && *rest == '(' ? split_list(rest, end, use.arguments, &count) : NULL;
        if (!body || !rest || count != use.count)
            return NULL;
    }
    // On the heap: the agent runs on other people's stacks.
    AUTO_FREE struct output *replaced = calloc(1, sizeof *replaced);
    expansion->has_failed |=
        !replaced || expansion->depth == DEPTH_LIMIT || ++expansion->steps > STEP_LIMIT;
    if (expansion->has_failed)
        return end;
    expansion->open[expansion->depth++] = NULL;
    substitute(expansion, body, &use, replaced);
    expansion->open[expansion->depth - 1] = definition;
    expand(expansion, (struct slice){replaced->text, replaced->size}, out);
    expansion->depth--;
    return rest;
}

static void expand(struct expansion *expansion, struct slice text, struct output *out)
{
    const char *end = text.start + text.size;
    for (const char *at = text.start; at < end && !expansion->has_failed;) {
        struct slice token = token_at(at, end);
        const char *rest = expand_macro(expansion, token, end, out);
        if (!rest)
            append(expansion, out, token);
        at = rest ? rest : at + token.size;
    }
}

bool macros_expand(const macro_definitions *macros, size_t variant, const char *text,
                   char out[EXPANSION_BYTES])
{
    struct expansion expansion = {macros, variant};
    struct output output = {0};
    expand(&expansion, (struct slice){text, strlen(text)}, &output);
    memcpy(out, output.text, output.size + 1);
    return !expansion.has_failed;
}
