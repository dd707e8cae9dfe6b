// Cuts an expression into tokens, and expands the macros among them.
#pragma once

#include "base/array.h"
#include "expression/expression.h"

enum token_kind {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_CHARACTER,
    TOKEN_SIGN,
};

struct token {
    enum token_kind kind;
    const char *text;
    bool is_final; // a macro's name, met within that macro: it is never expanded
};

typedef ARRAY(struct token) token_list;

// The list ends with a TOKEN_END.
bool tokens_read(struct expression_world *world, struct arena *arena, const char *text,
                 token_list *tokens, struct error *error);

// The type and the value of a number or a character.
bool token_value(const struct token *token, const struct datatype **type, union scalar *value,
                 struct error *error);

static inline bool token_is(const struct token *token, const char *text)
{
    return strcmp(token->text, text) == 0;
}
