// C's grammar of expressions, by recursive descent.
#include "base/cleanup.h"
#include "expression/tokens.h"
#include "expression/tree.h"

#include <float.h>
#include <math.h>

struct parser {
    struct tree_maker maker;
    struct expression_world *world;
    const struct token *next;
    unsigned depth;
};

static const struct {
    const char *sign;
    int precedence;
    enum operation operation;
} operators[] = {
    {"||", 1, OPERATION_OR},          {"&&", 2, OPERATION_AND},
    {"|", 3, OPERATION_BIT_OR},       {"^", 4, OPERATION_BIT_XOR},
    {"&", 5, OPERATION_BIT_AND},      {"==", 6, OPERATION_EQUAL},
    {"!=", 6, OPERATION_UNEQUAL},     {"<", 7, OPERATION_LESS},
    {">", 7, OPERATION_GREATER},      {"<=", 7, OPERATION_AT_MOST},
    {">=", 7, OPERATION_AT_LEAST},    {"<<", 8, OPERATION_SHIFT_LEFT},
    {">>", 8, OPERATION_SHIFT_RIGHT}, {"+", 9, OPERATION_ADD},
    {"-", 9, OPERATION_SUBTRACT},     {"*", 10, OPERATION_MULTIPLY},
    {"/", 10, OPERATION_DIVIDE},      {"%", 10, OPERATION_REMAINDER},
};

static const struct {
    const char *name;
    const char *type;
    union scalar value;
} constants[] = {
    {"true", "bool", {1}},
    {"false", "bool", {0}},
    {"NULL", "int", {0}},
    {"NAN", "float", {.real = NAN}},
    {"INFINITY", "float", {.real = INFINITY}},
    {"FLT_MAX", "float", {.real = FLT_MAX}},
    {"FLT_MIN", "float", {.real = FLT_MIN}},
    {"FLT_EPSILON", "float", {.real = FLT_EPSILON}},
    {"INT_MAX", "int", {INT32_MAX}},
    {"INT_MIN", "int", {.integer = INT32_MIN}},
    {"UINT_MAX", "uint", {UINT32_MAX}},
    {"M_PI", "double", {.real = M_PI}},
    {"M_PI_F", "float", {.real = (float)M_PI}},
};

static tree parse_conditional(struct parser *parser);
static tree parse_unary(struct parser *parser);

static bool accept(struct parser *parser, const char *text)
{
    bool is_there = token_is(parser->next, text);
    parser->next += is_there;
    return is_there;
}

static tree unexpected(struct parser *parser, const char *wanted)
{
    const struct token *token = parser->next;
    if (token_is(token, "=") || token_is(token, "++") || token_is(token, "--"))
        return TREE_FAIL(&parser->maker, "an expression cannot change a value: the replay repeats "
                                         "the dispatch as it was. To compare, write ==");
    if (token->kind == TOKEN_END)
        return TREE_FAIL(&parser->maker, "the expression ends where %s should follow", wanted);
    return TREE_FAIL(&parser->maker, "expected %s, not `%s`", wanted, token->text);
}

static tree closed_by(struct parser *parser, const char *sign, tree inner)
{
    return !inner || accept(parser, sign) ? inner : unexpected(parser, sign);
}

static void skip_qualifiers(struct parser *parser)
{
    static const char *const words[] = {"const",    "volatile", "restrict", "global",
                                        "constant", "local",    "private",  "generic"};
    for (size_t index = 0; index < LENGTH(words); index++) {
        const char *text = parser->next->text;
        if (strcmp(text + (strncmp(text, "__", 2) == 0 ? 2 : 0), words[index]) == 0) {
            parser->next++;
            index = SIZE_MAX;
        }
    }
}

static const struct datatype *parse_base_type(struct parser *parser)
{
    bool is_unsigned = accept(parser, "unsigned");
    bool is_integer = is_unsigned || accept(parser, "signed");
    uint64_t size_bytes = accept(parser, "char")    ? 1
                          : accept(parser, "short") ? 2
                          : accept(parser, "long")  ? 8
                                                    : 0;
    if (accept(parser, "int") || is_integer || size_bytes)
        return datatype_integer(size_bytes ?: 4, !is_unsigned);
    if (parser->next->kind != TOKEN_NAME)
        return NULL;
    const char *name = parser->next++->text;
    AUTO_FREE char *tag = NULL;
    if (parser->next->kind == TOKEN_NAME &&
        (strcmp(name, "struct") == 0 || strcmp(name, "union") == 0 || strcmp(name, "enum") == 0))
        name = tag = memory_format("%s %s", name, parser->next++->text);
    struct expression_name found = parser->world->find_name(parser->world, name);
    return found.kind == NAME_TYPE ? found.type
           : found.kind            ? NULL
                                   : datatype_find(parser->maker.arena, name);
}

// A type in parentheses. Where there is none, nothing is consumed.
static const struct datatype *parse_type(struct parser *parser)
{
    const struct token *start = parser->next;
    const struct datatype *type = NULL;
    if (accept(parser, "(")) {
        skip_qualifiers(parser);
        type = parse_base_type(parser);
    }
    for (int stars = 0; type && stars < EXPRESSION_DEPTH_LIMIT; stars++) {
        skip_qualifiers(parser);
        if (accept(parser, ")"))
            return type;
        type = accept(parser, "*") ? datatype_pointer(parser->maker.arena, type) : NULL;
    }
    parser->next = start;
    return NULL;
}

// What follows an opening parenthesis, up to the closing one.
static bool parse_list(struct parser *parser, tree items[static LANE_LIMIT], size_t *count)
{
    *count = 0;
    if (accept(parser, ")"))
        return true;
    do {
        if (!(items[(*count)++] = parse_conditional(parser)))
            return false;
    } while (*count < LANE_LIMIT && accept(parser, ","));
    return closed_by(parser, ")", items[0]);
}

static tree parse_name(struct parser *parser)
{
    struct tree_maker *maker = &parser->maker;
    const char *name = parser->next++->text;
    if (accept(parser, "(")) {
        tree arguments[LANE_LIMIT];
        size_t count;
        return parse_list(parser, arguments, &count) ? tree_call(maker, name, arguments, count)
                                                     : NULL;
    }
    struct expression_name found = parser->world->find_name(parser->world, name);
    if (found.kind == NAME_VARIABLE)
        return tree_variable(maker, found);
    if (found.kind == NAME_CONSTANT)
        return tree_constant(maker, found.type,
                             scalar_fit(found.type, (union scalar){found.value}));
    for (size_t index = 0; index < LENGTH(constants); index++)
        if (strcmp(name, constants[index].name) == 0)
            return tree_constant(maker, datatype_find(maker->arena, constants[index].type),
                                 constants[index].value);
    return TREE_FAIL(maker, "there is no variable `%s` at this line", name);
}

static tree parse_primary(struct parser *parser)
{
    if (accept(parser, "("))
        return closed_by(parser, ")", parse_conditional(parser));
    if (parser->next->kind == TOKEN_NAME)
        return parse_name(parser);
    if (parser->next->kind != TOKEN_NUMBER && parser->next->kind != TOKEN_CHARACTER)
        return unexpected(parser, "a value");
    const struct datatype *type;
    union scalar value;
    return token_value(parser->next++, &type, &value, parser->maker.error)
               ? tree_constant(&parser->maker, type, value)
               : NULL;
}

static tree parse_suffixes(struct parser *parser, tree base)
{
    while (base) {
        if (accept(parser, "["))
            base =
                tree_index(&parser->maker, base, closed_by(parser, "]", parse_conditional(parser)));
        else if (!accept(parser, ".") && !accept(parser, "->"))
            break;
        else if (parser->next->kind == TOKEN_NAME)
            base = tree_member(&parser->maker, base, parser->next++->text);
        else
            base = unexpected(parser, "a member's name");
    }
    return base;
}

static tree parse_prefixes(struct parser *parser)
{
    struct tree_maker *maker = &parser->maker;
    char sign = *parser->next->text;
    if (accept(parser, "-") || accept(parser, "+") || accept(parser, "~") || accept(parser, "!"))
        return tree_unary(maker, sign, parse_unary(parser));
    if (accept(parser, "*"))
        return tree_dereference(maker, parse_unary(parser));
    if (accept(parser, "&"))
        return tree_address(maker, parse_unary(parser));
    bool is_size = accept(parser, "sizeof");
    const struct datatype *type = parse_type(parser);
    if (is_size) {
        tree operand = type ? NULL : parse_unary(parser);
        if (!type && !operand)
            return NULL;
        return tree_constant(maker, datatype_find(maker->arena, "size_t"),
                             (union scalar){(type ?: operand->type)->size_bytes});
    }
    if (!type)
        return parse_suffixes(parser, parse_primary(parser));
    if (type->kind != DATATYPE_VECTOR || !accept(parser, "("))
        return tree_cast(maker, type, parse_unary(parser));
    tree parts[LANE_LIMIT];
    size_t count;
    return parse_list(parser, parts, &count)
               ? parse_suffixes(parser, tree_vector(maker, type, parts, count))
               : NULL;
}

static tree nested(struct parser *parser, tree (*parse)(struct parser *parser))
{
    if (parser->depth == EXPRESSION_DEPTH_LIMIT)
        return TREE_FAIL(&parser->maker, "the expression is nested more than %d deep",
                         EXPRESSION_DEPTH_LIMIT);
    parser->depth++;
    tree result = parse(parser);
    parser->depth--;
    return result;
}

static tree parse_unary(struct parser *parser)
{
    return nested(parser, parse_prefixes);
}

static tree parse_binary(struct parser *parser, int least_precedence)
{
    tree left = parse_unary(parser);
    for (size_t index = 0; left && index < LENGTH(operators); index++) {
        if (operators[index].precedence < least_precedence ||
            !accept(parser, operators[index].sign))
            continue;
        left = tree_binary(&parser->maker, operators[index].operation, left,
                           parse_binary(parser, operators[index].precedence + 1));
        index = SIZE_MAX;
    }
    return left;
}

static tree parse_conditional(struct parser *parser)
{
    tree condition = parse_binary(parser, 0);
    if (!condition || !accept(parser, "?"))
        return condition;
    tree left = closed_by(parser, ":", nested(parser, parse_conditional));
    return left ? tree_choose(&parser->maker, condition, left, nested(parser, parse_conditional))
                : NULL;
}

static tree parse_whole(struct parser *parser)
{
    tree whole = parse_conditional(parser);
    if (whole && accept(parser, "@")) {
        tree count =
            tree_cast(&parser->maker, datatype_integer(8, true), parse_conditional(parser));
        union scalar value;
        if (!count || !expression_evaluate(parser->world, count, &value, parser->maker.error))
            return NULL;
        whole = tree_repeat(&parser->maker, whole, value.integer);
    }
    return !whole || parser->next->kind == TOKEN_END ? whole : unexpected(parser, "an operator");
}

bool expression_compile(struct expression_world *world, struct arena *arena, const char *text,
                        const struct expression **expression, struct error *error)
{
    AUTO(array_free) token_list tokens = {0};
    if (!tokens_read(world, arena, text, &tokens, error))
        return false;
    struct parser parser = {{arena, error}, world, tokens.items};
    return (*expression = parse_whole(&parser));
}

const struct datatype *expression_type(const struct expression *expression)
{
    return expression->type;
}
