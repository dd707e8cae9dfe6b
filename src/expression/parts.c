// Variables, and the parts of values: elements, members and components.
#include "expression/tree.h"

#include <ctype.h>
#include <stdio.h>

static tree load(struct tree_maker *maker, const struct datatype *type, tree pointer)
{
    return tree_node(maker, (struct expression){OPERATION_LOAD, type, {pointer}});
}

tree tree_variable(struct tree_maker *maker, struct expression_name name)
{
    struct expression pointer = {OPERATION_VARIABLE, datatype_integer(8, false),
                                 .constant = {name.value}};
    return load(maker, name.type, tree_node(maker, pointer));
}

static tree pointer_as(struct tree_maker *maker, const struct datatype *element, tree operand)
{
    if (operand->operation != OPERATION_LOAD)
        return TREE_FAIL(maker, "the value is not in memory, so it has no address");
    return tree_convert(maker, datatype_pointer(maker->arena, element), operand->operands[0]);
}

tree tree_decay(struct tree_maker *maker, tree operand)
{
    if (!operand || operand->type->kind != DATATYPE_ARRAY)
        return operand;
    return pointer_as(maker, operand->type->element, operand);
}

tree tree_address(struct tree_maker *maker, tree operand)
{
    return operand ? pointer_as(maker, operand->type, operand) : NULL;
}

tree tree_dereference(struct tree_maker *maker, tree pointer)
{
    if (!(pointer = tree_decay(maker, pointer)))
        return NULL;
    if (pointer->type->kind != DATATYPE_POINTER)
        return TREE_FAIL(maker, "%s is neither a pointer nor an array", pointer->type->name);
    if (!pointer->type->element->size_bytes)
        return TREE_FAIL(maker, "what a %s leads to has no size; cast it, as in (float *)p",
                         pointer->type->name);
    return load(maker, pointer->type->element, pointer);
}

// The part of a value in memory that lies at an offset.
static tree load_part(struct tree_maker *maker, tree whole, const struct datatype *type,
                      uint64_t offset_bytes)
{
    const struct datatype *word = datatype_integer(8, false);
    tree offset = tree_constant(maker, word, (union scalar){offset_bytes});
    struct expression pointer = {OPERATION_ADD, word, {whole->operands[0], offset}};
    return load(maker, type, tree_node(maker, pointer));
}

tree tree_index(struct tree_maker *maker, tree base, tree index)
{
    if (!base || !index)
        return NULL;
    if (index->type->kind != DATATYPE_INTEGER)
        return TREE_FAIL(maker, "an index must be an integer, not %s", index->type->name);
    if (base->type->kind == DATATYPE_VECTOR)
        return tree_node(
            maker, (struct expression){OPERATION_COMPONENT, base->type->element, {base, index}});
    return tree_dereference(maker, base)
               ? tree_dereference(maker, tree_binary(maker, OPERATION_ADD, base, index))
               : NULL;
}

tree tree_repeat(struct tree_maker *maker, tree first, int64_t count)
{
    if (first->operation != OPERATION_LOAD || count < 1)
        return TREE_FAIL(maker, "@ takes an element and a count, as in p[0]@8");
    return load(maker, datatype_array(maker->arena, first->type, (uint64_t)count),
                first->operands[0]);
}

// Gives the number of components that the name picks, or 0.
static size_t read_swizzle(const char *name, unsigned count, uint8_t lanes[static LANE_LIMIT])
{
    static const char *const halves[] = {"lo", "hi", "even", "odd"};
    unsigned half = (count + 1) / 2;
    for (unsigned which = 0; which < LENGTH(halves); which++) {
        if (strcmp(name, halves[which]) != 0)
            continue;
        // The fourth component of three is undefined; the third stands in for it.
        for (unsigned lane = 0; lane < half; lane++)
            lanes[lane] = LESSER(which < 2 ? which * half + lane : 2 * lane + which - 2, count - 1);
        return half;
    }
    bool is_numbered = tolower((unsigned char)*name) == 's';
    const char *letters = is_numbered             ? "0123456789abcdef"
                          : strchr("rgba", *name) ? "rgba"
                                                  : "xyzw";
    size_t length = 0;
    for (name += is_numbered; name[length]; length++) {
        const char *letter =
            strchr(letters, is_numbered ? tolower((unsigned char)name[length]) : name[length]);
        if (!letter || letter - letters >= count || length == LANE_LIMIT)
            return 0;
        lanes[length] = (uint8_t)(letter - letters);
    }
    return length <= 4 || length == 8 || length == 16 ? length : 0;
}

static tree swizzle(struct tree_maker *maker, tree base, const char *name)
{
    const struct datatype *element = base->type->element;
    struct expression node = {OPERATION_SWIZZLE, .operands = {base}};
    size_t count = read_swizzle(name, (unsigned)base->type->count, node.lanes);
    if (!count)
        return TREE_FAIL(maker, "%s has no components .%s", base->type->name, name);
    if (count == 1 && base->operation == OPERATION_LOAD)
        return load_part(maker, base, element, node.lanes[0] * element->size_bytes);
    node.type = count == 1 ? element : datatype_vector(maker->arena, element, count);
    return tree_node(maker, node);
}

tree tree_member(struct tree_maker *maker, tree base, const char *name)
{
    if (base && base->type->kind == DATATYPE_POINTER)
        base = tree_dereference(maker, base);
    if (!base)
        return NULL;
    const struct datatype *type = base->type;
    if (type->kind == DATATYPE_VECTOR)
        return swizzle(maker, base, name);
    if (type->kind != DATATYPE_RECORD)
        return TREE_FAIL(maker, "%s has no members", type->name);
    char names[256] = "";
    for (size_t index = 0; index < type->count; index++) {
        const struct datatype_member *member = &type->members[index];
        if (strcmp(member->name, name) == 0)
            return load_part(maker, base, member->type, (uint64_t)member->value);
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", index ? ", " : "", member->name);
    }
    return TREE_FAIL(maker, "%s has no member %s; it has %s", type->name, name, names);
}

tree tree_vector(struct tree_maker *maker, const struct datatype *type, const tree *parts,
                 size_t count)
{
    if (count == 1)
        return tree_cast(maker, type, parts[0]);
    tree joined = NULL;
    unsigned lanes = 0;
    for (size_t index = 0; index < count; index++) {
        unsigned width = datatype_lane_count(parts[index]->type);
        tree part = tree_cast(
            maker, width == 1 ? type->element : datatype_vector(maker->arena, type->element, width),
            parts[index]);
        lanes += width;
        if (!part)
            return NULL;
        struct expression node = {
            OPERATION_JOIN, datatype_vector(maker->arena, type->element, lanes), {joined, part}};
        if (!(joined = index ? tree_node(maker, node) : part))
            return NULL;
    }
    return lanes == type->count ? joined
                                : TREE_FAIL(maker, "%s needs %lu components, not %u", type->name,
                                            type->count, lanes);
}
