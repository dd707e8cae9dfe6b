// Stacks as the paths of a tree. Nodes count from 1, and 0 is the empty stack.
// All zeros is an empty tree.
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "capture/writer.h"

#define STACK_MARK_BITS 3
#define STACK_MARK_MASK ((1u << STACK_MARK_BITS) - 1)

// Most nodes have few children, and finding one in its parent saves a miss in the cache.
struct tree_node {
    uint32_t key; // the frame, then the marks
    uint32_t depth;
    struct near_child {
        uint32_t key; // 0 where free
        uint32_t node;
    } children[3];
};

struct stack_tree {
    struct capture_writer *writer; // gets each new node; may be NULL
    ARRAY(struct tree_node) nodes;
    ARRAY(uint32_t) parents;
    struct map far_children; // by parent and key
};

void stack_tree_free(struct stack_tree *tree);

// Adds the child if it is new. It inherits its parent's marks.
uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, uint32_t key);

// The same stack in another tree.
uint32_t stack_tree_copy(const struct stack_tree *from, uint32_t node, struct stack_tree *to);

static inline uint32_t stack_tree_depth(const struct stack_tree *tree, uint32_t node)
{
    return node ? tree->nodes.items[node - 1].depth : 0;
}
