#include "symbols/stack_tree.h"

#include "base/memory.h"
#include "capture/cpu_tables.h"

#define PREFETCH_NODES 8

void stack_tree_free(struct stack_tree *tree)
{
    array_free(&tree->nodes);
    array_free(&tree->parents);
    map_free(&tree->far_children);
}

static uint32_t add_node(struct stack_tree *tree, uint32_t parent, uint32_t key)
{
    array_push(&tree->nodes, (struct tree_node){key, stack_tree_depth(tree, parent) + 1});
    array_push(&tree->parents, parent);
    if (tree->writer)
        CAPTURE_APPEND(tree->writer, &stack_nodes_table, {(int64_t)tree->nodes.count}, {parent},
                       {key >> STACK_MARK_BITS}, {key & STACK_MARK_MASK});
    return (uint32_t)tree->nodes.count;
}

uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, uint32_t key)
{
    if (parent) {
        struct tree_node *outer = &tree->nodes.items[parent - 1];
        // The nodes of a stack were mostly made one after another.
        __builtin_prefetch(outer + PREFETCH_NODES);
        key |= outer->key & STACK_MARK_MASK;
        for (size_t index = 0; index < LENGTH(outer->children); index++) {
            struct near_child *child = &outer->children[index];
            if (child->key == key)
                return child->node;
            if (!child->key) {
                // Adding a node moves the others.
                *child = (struct near_child){key, (uint32_t)tree->nodes.count + 1};
                return add_node(tree, parent, key);
            }
        }
    }
    uint64_t *id = map_insert(&tree->far_children, (uint64_t)parent << 32 | key);
    if (!*id)
        *id = add_node(tree, parent, key);
    return (uint32_t)*id;
}

uint32_t stack_tree_copy(const struct stack_tree *from, uint32_t node, struct stack_tree *to)
{
    AUTO(array_free) ARRAY(uint32_t) keys = {0};
    array_reserve(&keys, stack_tree_depth(from, node));
    for (; node; node = from->parents.items[node - 1])
        array_push(&keys, from->nodes.items[node - 1].key);
    while (keys.count)
        node = stack_tree_child(to, node, keys.items[--keys.count]);
    return node;
}
