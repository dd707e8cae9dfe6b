#include "expression/tree.h"

static bool is_all_fixed(tree node, bool (*is_fixed)(void *, uint64_t), void *context)
{
    if (node->operation == OPERATION_LOAD)
        return node->operands[0]->operation == OPERATION_VARIABLE &&
               is_fixed(context, node->operands[0]->constant.bits);
    for (size_t index = 0; index < LENGTH(node->operands); index++)
        if (node->operands[index] && !is_all_fixed(node->operands[index], is_fixed, context))
            return false;
    return true;
}

const struct expression *expression_fixed_part(struct arena *arena,
                                               const struct expression *condition,
                                               bool (*is_fixed)(void *context, uint64_t variable),
                                               void *context)
{
    if (is_all_fixed(condition, is_fixed, context))
        return condition;
    if (condition->operation != OPERATION_AND || condition->type->kind == DATATYPE_VECTOR)
        return NULL;
    tree left = expression_fixed_part(arena, condition->operands[0], is_fixed, context);
    tree right = expression_fixed_part(arena, condition->operands[1], is_fixed, context);
    if (!left || !right)
        return left ?: right;
    struct error error;
    return tree_binary(&(struct tree_maker){arena, &error}, OPERATION_AND, left, right);
}
