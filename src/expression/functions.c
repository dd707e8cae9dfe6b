// The built-in functions that an expression may call.
#include "expression/tree.h"

#include <math.h>

static const char *const facts[] = {
    [EXPRESSION_GLOBAL_ID] = "get_global_id",
    [EXPRESSION_LOCAL_ID] = "get_local_id",
    [EXPRESSION_GROUP_ID] = "get_group_id",
    [EXPRESSION_GLOBAL_SIZE] = "get_global_size",
    [EXPRESSION_LOCAL_SIZE] = "get_local_size",
    [EXPRESSION_ENQUEUED_LOCAL_SIZE] = "get_enqueued_local_size",
    [EXPRESSION_GROUP_COUNT] = "get_num_groups",
    [EXPRESSION_GLOBAL_OFFSET] = "get_global_offset",
    [EXPRESSION_DIMENSIONS] = "get_work_dim",
    [EXPRESSION_GLOBAL_LINEAR_ID] = "get_global_linear_id",
    [EXPRESSION_LOCAL_LINEAR_ID] = "get_local_linear_id",
    [EXPRESSION_SUB_GROUP_ID] = "get_sub_group_id",
    [EXPRESSION_SUB_GROUP_LOCAL_ID] = "get_sub_group_local_id",
};

// clang-format off
#define OF_ONE_REAL(X)                                                                             \
    X(fabs, fabs(x)) X(sqrt, sqrt(x)) X(rsqrt, 1 / sqrt(x)) X(floor, floor(x)) X(ceil, ceil(x))    \
    X(round, round(x)) X(trunc, trunc(x)) X(rint, rint(x)) X(exp, exp(x)) X(exp2, exp2(x))         \
    X(log, log(x)) X(log2, log2(x)) X(log10, log10(x)) X(sin, sin(x)) X(cos, cos(x))               \
    X(tan, tan(x)) X(asin, asin(x)) X(acos, acos(x)) X(atan, atan(x)) X(tanh, tanh(x))
#define OF_TWO_REALS(X)                                                                            \
    X(pow, pow(x, y)) X(fmod, fmod(x, y)) X(fmin, fmin(x, y)) X(fmax, fmax(x, y))                  \
    X(atan2, atan2(x, y)) X(hypot, hypot(x, y))
// clang-format on

#define DEFINE(name, formula)                                                                      \
    static double compute_##name(double x, UNUSED double y)                                        \
    {                                                                                              \
        return formula;                                                                            \
    }
OF_ONE_REAL(DEFINE)
OF_TWO_REALS(DEFINE)

static tree apply(struct tree_maker *maker, double (*function)(double, double), tree x, tree y)
{
    tree sum = tree_binary(maker, OPERATION_ADD, x, y ?: x);
    if (!sum)
        return NULL;
    const struct datatype *type =
        sum->type->kind == DATATYPE_INTEGER ? datatype_real(8) : sum->type;
    if (datatype_lane(type)->kind != DATATYPE_REAL)
        return TREE_FAIL(maker, "the function takes real numbers, not %s", type->name);
    struct expression node = {OPERATION_FUNCTION, type, .function = function};
    node.operands[0] = tree_convert(maker, type, x);
    node.operands[1] = tree_convert(maker, type, y ?: tree_integer(maker, 0));
    return node.operands[1] ? tree_node(maker, node) : NULL;
}

static tree infinity(struct tree_maker *maker)
{
    return tree_constant(maker, datatype_real(4), (union scalar){.real = INFINITY});
}

static tree call_isnan(struct tree_maker *maker, const tree *of)
{
    return tree_binary(maker, OPERATION_UNEQUAL, of[0], of[0]);
}

static tree call_isinf(struct tree_maker *maker, const tree *of)
{
    return tree_binary(maker, OPERATION_EQUAL, apply(maker, compute_fabs, of[0], NULL),
                       infinity(maker));
}

static tree call_isfinite(struct tree_maker *maker, const tree *of)
{
    return tree_binary(maker, OPERATION_LESS, apply(maker, compute_fabs, of[0], NULL),
                       infinity(maker));
}

static tree call_min(struct tree_maker *maker, const tree *of)
{
    return tree_choose(maker, tree_binary(maker, OPERATION_LESS, of[1], of[0]), of[1], of[0]);
}

static tree call_max(struct tree_maker *maker, const tree *of)
{
    return tree_choose(maker, tree_binary(maker, OPERATION_LESS, of[0], of[1]), of[1], of[0]);
}

static tree call_clamp(struct tree_maker *maker, const tree *of)
{
    return call_min(maker, (tree[]){call_max(maker, of), of[2]});
}

static tree call_abs(struct tree_maker *maker, const tree *of)
{
    const struct datatype *lane = datatype_lane(of[0]->type);
    if (lane->kind != DATATYPE_INTEGER)
        return apply(maker, compute_fabs, of[0], NULL);
    const struct datatype *type = datatype_integer(lane->size_bytes, false);
    if (lane != of[0]->type)
        type = datatype_vector(maker->arena, type, of[0]->type->count);
    tree is_negative = tree_binary(maker, OPERATION_LESS, of[0], tree_integer(maker, 0));
    return tree_convert(maker, type,
                        tree_choose(maker, is_negative, tree_unary(maker, '-', of[0]), of[0]));
}

static tree sum(struct tree_maker *maker, tree of)
{
    return of ? tree_node(maker, (struct expression){OPERATION_SUM, datatype_lane(of->type), {of}})
              : NULL;
}

static tree call_dot(struct tree_maker *maker, const tree *of)
{
    return sum(maker, tree_binary(maker, OPERATION_MULTIPLY, of[0], of[1]));
}

static tree call_length(struct tree_maker *maker, const tree *of)
{
    return apply(maker, compute_sqrt, call_dot(maker, (tree[]){of[0], of[0]}), NULL);
}

static tree call_distance(struct tree_maker *maker, const tree *of)
{
    return call_length(maker, (tree[]){tree_binary(maker, OPERATION_SUBTRACT, of[0], of[1])});
}

// `any` and `all` look at the sign of each component.
static tree call_any(struct tree_maker *maker, const tree *of)
{
    tree zero = tree_integer(maker, 0);
    return tree_binary(maker, OPERATION_UNEQUAL,
                       sum(maker, tree_binary(maker, OPERATION_LESS, of[0], zero)), zero);
}

static tree call_all(struct tree_maker *maker, const tree *of)
{
    tree zero = tree_integer(maker, 0);
    return tree_binary(maker, OPERATION_EQUAL,
                       sum(maker, tree_binary(maker, OPERATION_AT_LEAST, of[0], zero)), zero);
}

#define ROW_OF_ONE(name, formula) {#name, 1, .function = compute_##name},
#define ROW_OF_TWO(name, formula) {#name, 2, .function = compute_##name},

static const struct {
    const char *name;
    size_t argument_count;
    tree (*make)(struct tree_maker *maker, const tree *arguments);
    double (*function)(double, double);
} functions[] = {{"isnan", 1, call_isnan},
                 {"isinf", 1, call_isinf},
                 {"isfinite", 1, call_isfinite},
                 {"min", 2, call_min},
                 {"max", 2, call_max},
                 {"clamp", 3, call_clamp},
                 {"abs", 1, call_abs},
                 {"dot", 2, call_dot},
                 {"length", 1, call_length},
                 {"distance", 2, call_distance},
                 {"any", 1, call_any},
                 {"all", 1, call_all},
                 OF_ONE_REAL(ROW_OF_ONE) OF_TWO_REALS(ROW_OF_TWO)};

static tree call_fact(struct tree_maker *maker, enum expression_fact fact, const tree *arguments,
                      size_t count)
{
    bool has_dimension = fact < EXPRESSION_DIMENSIONS;
    if (count != has_dimension || (count && arguments[0]->type->kind != DATATYPE_INTEGER))
        return TREE_FAIL(maker, "%s takes %s", facts[fact],
                         has_dimension ? "a dimension, from 0" : "no argument");
    bool is_uint = fact == EXPRESSION_DIMENSIONS || fact >= EXPRESSION_SUB_GROUP_ID;
    return tree_node(maker,
                     (struct expression){OPERATION_FACT,
                                         datatype_find(maker->arena, is_uint ? "uint" : "size_t"),
                                         {count ? arguments[0] : NULL},
                                         .constant = {fact}});
}

static tree change_type(struct tree_maker *maker, const char *name, const struct datatype *type,
                        tree operand)
{
    const struct datatype *from = operand->type;
    bool is_conversion = *name == 'c';
    if (!datatype_is_number(datatype_lane(from)) || !datatype_is_number(datatype_lane(type)) ||
        (is_conversion ? datatype_lane_count(from) != datatype_lane_count(type)
                       : from->size_bytes != type->size_bytes))
        return TREE_FAIL(maker, "%s does not apply to %s", name, from->name);
    return is_conversion
               ? tree_convert(maker, type, operand)
               : tree_node(maker, (struct expression){OPERATION_REINTERPRET, type, {operand}});
}

tree tree_call(struct tree_maker *maker, const char *name, const tree *arguments, size_t count)
{
    for (size_t fact = 0; fact < LENGTH(facts); fact++)
        if (strcmp(name, facts[fact]) == 0)
            return call_fact(maker, fact, arguments, count);
    for (size_t index = 0; index < LENGTH(functions); index++) {
        if (strcmp(name, functions[index].name) != 0)
            continue;
        if (count != functions[index].argument_count)
            return TREE_FAIL(maker, "%s takes %zu argument%s", name,
                             functions[index].argument_count,
                             functions[index].argument_count == 1 ? "" : "s");
        return functions[index].make ? functions[index].make(maker, arguments)
                                     : apply(maker, functions[index].function, arguments[0],
                                             count > 1 ? arguments[1] : NULL);
    }
    if (count == 1 && (strncmp(name, "as_", 3) == 0 || strncmp(name, "convert_", 8) == 0)) {
        const struct datatype *type = datatype_find(maker->arena, strchr(name, '_') + 1);
        if (type)
            return change_type(maker, name, type, arguments[0]);
    }
    return TREE_FAIL(maker,
                     "an expression cannot call %s: only the work-item functions, common "
                     "mathematics, as_TYPE and convert_TYPE",
                     name);
}
