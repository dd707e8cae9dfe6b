// Casts and operators.
#include "expression/tree.h"

#define COST_LIMIT (4 * EXPRESSION_TOKEN_LIMIT)

tree tree_node(struct tree_maker *maker, struct expression node)
{
    if (node.operation > OPERATION_FACT && !node.operands[0])
        return NULL;
    node.cost = node.depth = 1;
    bool reads_every_lane =
        node.operation == OPERATION_SUM || node.operation == OPERATION_REINTERPRET;
    for (size_t index = 0; index < LENGTH(node.operands); index++) {
        tree operand = node.operands[index];
        if (!operand)
            continue;
        node.depth = GREATER(node.depth, operand->depth + 1);
        node.cost += operand->cost * (reads_every_lane ? datatype_lane_count(operand->type) : 1);
    }
    if (node.depth > 2 * EXPRESSION_DEPTH_LIMIT || node.cost > COST_LIMIT)
        return TREE_FAIL(maker, "the expression is too involved; print it in parts");
    struct expression *kept = arena_allocate(maker->arena, sizeof *kept);
    *kept = node;
    return kept;
}

tree tree_constant(struct tree_maker *maker, const struct datatype *type, union scalar value)
{
    return tree_node(maker, (struct expression){OPERATION_CONSTANT, type, .constant = value});
}

tree tree_integer(struct tree_maker *maker, int value)
{
    return tree_constant(maker, datatype_integer(4, true), (union scalar){.integer = value});
}

static bool are_alike(const struct datatype *first, const struct datatype *second)
{
    if (first->kind != second->kind || first->size_bytes != second->size_bytes)
        return false;
    if (first->kind == DATATYPE_VECTOR)
        return first->count == second->count && are_alike(first->element, second->element);
    return first->is_signed == second->is_signed && first->is_boolean == second->is_boolean;
}

tree tree_convert(struct tree_maker *maker, const struct datatype *type, tree operand)
{
    if (operand && operand->operation == OPERATION_CONSTANT && datatype_is_scalar(type))
        return tree_constant(maker, type, scalar_convert(operand->type, type, operand->constant));
    return tree_node(maker, (struct expression){OPERATION_CONVERT, type, {operand}});
}

static tree coerce(struct tree_maker *maker, const struct datatype *type, tree operand)
{
    return operand && are_alike(type, operand->type) ? operand : tree_convert(maker, type, operand);
}

tree tree_cast(struct tree_maker *maker, const struct datatype *type, tree operand)
{
    if (!(operand = tree_decay(maker, operand)))
        return NULL;
    const struct datatype *from = operand->type;
    bool is_allowed = type->kind == DATATYPE_VECTOR
                          ? datatype_is_number(from) || are_alike(from, type)
                      : type->kind == DATATYPE_REAL || from->kind == DATATYPE_REAL
                          ? datatype_is_number(type) && datatype_is_number(from)
                          : datatype_is_scalar(type) && datatype_is_scalar(from);
    if (is_allowed)
        return tree_convert(maker, type, operand);
    return TREE_FAIL(maker, "cannot cast %s to %s%s", from->name, type->name,
                     from->kind == DATATYPE_VECTOR ? "; use convert_ or as_" : "");
}

static const struct datatype *promote(const struct datatype *type)
{
    if (type->kind != DATATYPE_INTEGER)
        return type;
    return datatype_integer(GREATER(type->size_bytes, 4U), type->is_signed || type->size_bytes < 4);
}

// The usual arithmetic conversions. NULL where there are none.
static const struct datatype *common_type(const struct datatype *left, const struct datatype *right)
{
    if (!datatype_is_number(datatype_lane(left)) || !datatype_is_number(datatype_lane(right)))
        return NULL;
    if (left->kind == DATATYPE_VECTOR && right->kind == DATATYPE_VECTOR)
        return are_alike(left, right) ? left : NULL;
    if (right->kind == DATATYPE_VECTOR)
        return common_type(right, left);
    if (left->kind == DATATYPE_VECTOR)
        return right->kind == DATATYPE_REAL && left->element->kind != DATATYPE_REAL ? NULL : left;
    if (left->kind != right->kind)
        return left->kind == DATATYPE_REAL ? left : right;
    left = promote(left);
    right = promote(right);
    if (left->size_bytes != right->size_bytes)
        return left->size_bytes > right->size_bytes ? left : right;
    return left->is_signed ? right : left;
}

const struct datatype *tree_truth_type(struct tree_maker *maker, const struct datatype *type)
{
    if (type->kind != DATATYPE_VECTOR)
        return datatype_integer(4, true);
    return datatype_vector(maker->arena, datatype_integer(type->element->size_bytes, true),
                           type->count);
}

static tree pair(struct tree_maker *maker, enum operation operation, const struct datatype *type,
                 tree left, tree right)
{
    return right ? tree_node(maker, (struct expression){operation, type, {left, right}}) : NULL;
}

static bool is_comparison(enum operation operation)
{
    return operation >= OPERATION_EQUAL && operation <= OPERATION_AT_LEAST;
}

static tree mismatch(struct tree_maker *maker, tree left, tree right)
{
    return TREE_FAIL(maker, "the operator does not apply to %s and %s", left->type->name,
                     right->type->name);
}

static tree combine_pointers(struct tree_maker *maker, enum operation operation, tree left,
                             tree right)
{
    const struct datatype *offset = datatype_integer(8, true);
    if (!datatype_is_scalar(left->type) || left->type->kind == DATATYPE_REAL ||
        !datatype_is_scalar(right->type) || right->type->kind == DATATYPE_REAL)
        return mismatch(maker, left, right);
    if (is_comparison(operation))
        return pair(maker, operation, datatype_integer(4, true), coerce(maker, offset, left),
                    coerce(maker, offset, right));
    if (left->type->kind != DATATYPE_POINTER)
        return operation == OPERATION_ADD ? combine_pointers(maker, operation, right, left)
                                          : mismatch(maker, left, right);
    tree size = tree_constant(maker, offset, (union scalar){left->type->element->size_bytes ?: 1});
    if (right->type->kind == DATATYPE_POINTER && operation == OPERATION_SUBTRACT)
        return pair(maker, OPERATION_DIVIDE, offset, pair(maker, operation, offset, left, right),
                    size);
    if (right->type->kind == DATATYPE_POINTER || operation > OPERATION_SUBTRACT)
        return mismatch(maker, left, right);
    return pair(maker, operation, left->type, left,
                pair(maker, OPERATION_MULTIPLY, offset, right, size));
}

// Unlike C's, a shift of OpenCL C counts only as many bits as its left operand has room for.
static tree shift(struct tree_maker *maker, enum operation operation, tree left, tree right)
{
    const struct datatype *type = promote(left->type);
    if (datatype_lane(type)->kind != DATATYPE_INTEGER ||
        datatype_lane(right->type)->kind != DATATYPE_INTEGER ||
        (right->type->kind == DATATYPE_VECTOR && right->type->count != datatype_lane_count(type)))
        return mismatch(maker, left, right);
    return pair(maker, operation, type, coerce(maker, type, left), coerce(maker, type, right));
}

tree tree_binary(struct tree_maker *maker, enum operation operation, tree left, tree right)
{
    if (!(left = tree_decay(maker, left)) || !(right = tree_decay(maker, right)))
        return NULL;
    bool is_logical = operation == OPERATION_AND || operation == OPERATION_OR;
    if (is_logical && datatype_is_scalar(left->type) && datatype_is_scalar(right->type))
        return pair(maker, operation, datatype_integer(4, true), left, right);
    if (!is_logical &&
        (left->type->kind == DATATYPE_POINTER || right->type->kind == DATATYPE_POINTER))
        return combine_pointers(maker, operation, left, right);
    if (operation >= OPERATION_SHIFT_LEFT)
        return shift(maker, operation, left, right);
    const struct datatype *type = common_type(left->type, right->type);
    if (!type || (operation >= OPERATION_REMAINDER && datatype_lane(type)->kind == DATATYPE_REAL))
        return mismatch(maker, left, right);
    return pair(maker, operation,
                is_logical || is_comparison(operation) ? tree_truth_type(maker, type) : type,
                coerce(maker, type, left), coerce(maker, type, right));
}

tree tree_unary(struct tree_maker *maker, char sign, tree operand)
{
    if (!operand || sign == '!')
        return tree_binary(maker, OPERATION_EQUAL, operand, tree_integer(maker, 0));
    enum datatype_kind kind = datatype_lane(operand->type)->kind;
    if (kind != DATATYPE_INTEGER && (kind != DATATYPE_REAL || sign == '~'))
        return TREE_FAIL(maker, "%c does not apply to %s", sign, operand->type->name);
    return tree_binary(maker, sign == '~' ? OPERATION_BIT_XOR : OPERATION_MULTIPLY, operand,
                       tree_integer(maker, sign == '+' ? 1 : -1));
}

tree tree_choose(struct tree_maker *maker, tree condition, tree left, tree right)
{
    if (!(condition = tree_decay(maker, condition)) || !(left = tree_decay(maker, left)) ||
        !(right = tree_decay(maker, right)))
        return NULL;
    const struct datatype *type = common_type(left->type, right->type);
    if (!type && datatype_is_scalar(left->type) && datatype_is_scalar(right->type) &&
        left->type->kind != DATATYPE_REAL && right->type->kind != DATATYPE_REAL)
        type = left->type->kind == DATATYPE_POINTER ? left->type : right->type;
    if (!type)
        return mismatch(maker, left, right);
    const struct datatype *chooser = condition->type;
    if (chooser->kind == DATATYPE_VECTOR && datatype_is_number(type))
        type = datatype_vector(maker->arena, type, chooser->count);
    if (!datatype_is_scalar(chooser) &&
        (chooser->kind != DATATYPE_VECTOR || chooser->element->kind != DATATYPE_INTEGER ||
         chooser->count != datatype_lane_count(type)))
        return TREE_FAIL(maker, "%s cannot choose between values of %s", chooser->name, type->name);
    if (!(left = coerce(maker, type, left)) || !(right = coerce(maker, type, right)))
        return NULL;
    return tree_node(maker, (struct expression){OPERATION_CHOOSE, type, {condition, left, right}});
}
