// A compiled expression is a tree whose conversions are all spelled out. These functions make its
// nodes by the rules of OpenCL C. Each gives NULL after an error, or when it is given a NULL.
#pragma once

#include "expression/expression.h"

enum operation {
    OPERATION_CONSTANT,
    OPERATION_VARIABLE, // a pointer to it
    OPERATION_FACT,
    OPERATION_LOAD, // every value in memory is this node over its pointer
    OPERATION_CONVERT,
    OPERATION_REINTERPRET,
    OPERATION_SWIZZLE,
    OPERATION_COMPONENT, // one that is chosen by an index
    OPERATION_JOIN,      // the first operand's components, then the second's
    OPERATION_CHOOSE,
    OPERATION_FUNCTION, // of reals
    OPERATION_SUM,      // of a vector's components
    OPERATION_AND,
    OPERATION_OR,
    // The operands of these two kinds have one type.
    OPERATION_EQUAL,
    OPERATION_UNEQUAL,
    OPERATION_LESS,
    OPERATION_GREATER,
    OPERATION_AT_MOST,
    OPERATION_AT_LEAST,

    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_REMAINDER,
    OPERATION_BIT_AND,
    OPERATION_BIT_OR,
    OPERATION_BIT_XOR,
    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
};

struct expression {
    enum operation operation;
    const struct datatype *type;
    const struct expression *operands[3];
    union {
        union scalar constant; // also the variable and the fact
        uint8_t lanes[LANE_LIMIT];
        double (*function)(double first, double second);
    };
    unsigned depth;
    unsigned cost; // nodes visited for one component
};

typedef const struct expression *tree;

struct tree_maker {
    struct arena *arena;
    struct error *error;
};

#define TREE_FAIL(maker, ...) ((void)fail((maker)->error, __VA_ARGS__), (tree)NULL)

// Keeps a node, unless the tree becomes too deep or too costly. Its first operand, if it needs one,
// may be NULL.
tree tree_node(struct tree_maker *maker, struct expression node);

tree tree_constant(struct tree_maker *maker, const struct datatype *type, union scalar value);
tree tree_integer(struct tree_maker *maker, int value);
tree tree_variable(struct tree_maker *maker, struct expression_name name);
tree tree_cast(struct tree_maker *maker, const struct datatype *type, tree operand);
// Between numbers, or vectors of one length, or from a number to a vector; nothing is checked.
tree tree_convert(struct tree_maker *maker, const struct datatype *type, tree operand);
tree tree_unary(struct tree_maker *maker, char sign, tree operand);
tree tree_binary(struct tree_maker *maker, enum operation operation, tree left, tree right);
tree tree_choose(struct tree_maker *maker, tree condition, tree left, tree right);

// An array becomes a pointer to its first element.
tree tree_decay(struct tree_maker *maker, tree operand);
tree tree_address(struct tree_maker *maker, tree operand);
tree tree_dereference(struct tree_maker *maker, tree pointer);
tree tree_index(struct tree_maker *maker, tree base, tree index);
tree tree_member(struct tree_maker *maker, tree base, const char *name);
tree tree_repeat(struct tree_maker *maker, tree first, int64_t count);
tree tree_vector(struct tree_maker *maker, const struct datatype *type, const tree *parts,
                 size_t count);

tree tree_call(struct tree_maker *maker, const char *name, const tree *arguments, size_t count);

// What a comparison of this type gives: an int, or a vector of signed integers.
const struct datatype *tree_truth_type(struct tree_maker *maker, const struct datatype *type);
