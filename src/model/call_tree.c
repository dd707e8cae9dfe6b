#include "model/call_tree.h"

// A tree in the order in which its nodes were met.
struct growing_tree {
    struct call_tree nodes;
    struct map by_parent_and_function;
};

static struct growing_tree plant(void)
{
    struct growing_tree tree = {0};
    array_push(&tree.nodes, (struct call_node){0});
    return tree;
}

static void growing_tree_free(struct growing_tree *tree)
{
    array_free(&tree->nodes);
    map_free(&tree->by_parent_and_function);
}

static uint32_t child_of(struct growing_tree *tree, uint32_t parent, uint32_t function)
{
    uint64_t *child = map_insert(&tree->by_parent_and_function, (uint64_t)parent << 32 | function);
    if (!*child) {
        *child = tree->nodes.count;
        array_push(&tree->nodes,
                   (struct call_node){parent, function, tree->nodes.items[parent].depth + 1});
    }
    return (uint32_t)*child;
}

static struct growing_tree merge_stacks(const struct profile *profile, const bool *roots)
{
    const struct stacks *stacks = profile->stacks;
    AUTO_FREE bool *is_sampled = memory_allocate(stacks->nodes.count, sizeof *is_sampled);
    for (size_t stack = stacks->nodes.count; stack--;) {
        is_sampled[stack] |= profile->by_stack[stack].samples > 0;
        is_sampled[stacks->nodes.items[stack].parent] |= stack && is_sampled[stack];
    }
    is_sampled[0] = profile->by_stack[0].samples > 0;
    struct growing_tree tree = plant();
    AUTO_FREE uint32_t *places = memory_allocate(stacks->nodes.count, sizeof *places);
    for (uint32_t stack = 0; stack < stacks->nodes.count; stack++) {
        if (!is_sampled[stack])
            continue;
        uint32_t place = places[stacks->nodes.items[stack].parent];
        const struct location *location = stacks_locations(stacks, stacks_frame(stacks, stack));
        for (; location <= stacks_innermost(stacks, stack); location++)
            if (place || !roots || roots[location->function])
                place = child_of(&tree, place, location->function);
        places[stack] = stack ? place : 0;
        if (place)
            share_add(&tree.nodes.items[place].self, profile->by_stack[stack]);
    }
    for (struct call_node *node = tree.nodes.items + tree.nodes.count; --node > tree.nodes.items;) {
        share_add(&node->total, node->self);
        share_add(&tree.nodes.items[node->parent].total, node->total);
    }
    return tree;
}

static bool is_light(const struct call_tree *tree, uint32_t node, double least_percent)
{
    return (double)tree->items[node].total.weight * 100 <
           (double)GREATER(tree->items[0].total.weight, 1) * least_percent;
}

// All the stacks climb one level at a time, so that light branches can be dropped as they appear.
static struct growing_tree invert(const struct call_tree *plain, struct call_tree_shape shape)
{
    struct growing_tree tree = plant();
    AUTO(array_free)
    ARRAY(struct climber {
        uint32_t from;
        uint32_t to;
        struct share share;
    }) climbers = {0};
    FOR_EACH (node, plain) {
        if (node->self.samples && (!shape.roots || shape.roots[node->function])) {
            array_push(&climbers, (struct climber){node - plain->items, 0, node->self});
            share_add(&tree.nodes.items[0].total, node->self);
        }
    }
    for (int depth = 0; climbers.count && depth < INVERTED_DEPTH_LIMIT; depth++) {
        FOR_EACH (climber, &climbers) {
            climber->to = child_of(&tree, climber->to, plain->items[climber->from].function);
            climber->from = plain->items[climber->from].parent;
            struct call_node *node = &tree.nodes.items[climber->to];
            share_add(&node->total, climber->share);
            node->self = node->depth == 1 ? node->total : node->self;
        }
        size_t kept = 0;
        FOR_EACH (climber, &climbers)
            if (climber->from && !is_light(&tree.nodes, climber->to, shape.least_percent))
                climbers.items[kept++] = *climber;
        climbers.count = kept;
    }
    return tree;
}

static int compare_siblings(const void *first_index, const void *second_index, void *nodes)
{
    const struct call_node *first = (struct call_node *)nodes + *(const uint32_t *)first_index;
    const struct call_node *second = (struct call_node *)nodes + *(const uint32_t *)second_index;
    return COMPARE(first->parent, second->parent)
               ?: share_compare(first->total, second->total)
                      ?: COMPARE(first->function, second->function);
}

static struct call_tree arrange(const struct call_tree *tree, double least_percent)
{
    AUTO_FREE uint32_t *kept = memory_allocate(tree->count, sizeof *kept);
    AUTO_FREE uint32_t *sizes = memory_allocate(tree->count, sizeof *sizes); // less the node itself
    size_t count = 0;
    for (uint32_t node = tree->count - 1; node; node--) {
        if (sizes[node] || !is_light(tree, node, least_percent)) {
            kept[count++] = node;
            sizes[tree->items[node].parent] += sizes[node] + 1;
        }
    }
    qsort_r(kept, count, sizeof *kept, compare_siblings, tree->items);
    struct call_tree arranged = {.count = count + 1};
    array_reserve(&arranged, arranged.count);
    arranged.items[0] = tree->items[0];
    AUTO_FREE uint32_t *places = memory_allocate(tree->count, sizeof *places);
    for (size_t index = 0; index < count; index++) {
        struct call_node node = tree->items[kept[index]];
        uint32_t elder = index ? kept[index - 1] : 0;
        bool has_elder = elder && tree->items[elder].parent == node.parent;
        node.parent = places[node.parent];
        places[kept[index]] = (has_elder ? places[elder] + sizes[elder] : node.parent) + 1;
        arranged.items[places[kept[index]]] = node;
    }
    return arranged;
}

struct call_tree call_tree_build(const struct profile *profile, struct call_tree_shape shape)
{
    AUTO(growing_tree_free)
    struct growing_tree plain = merge_stacks(profile, shape.is_inverted ? NULL : shape.roots);
    if (!shape.is_inverted)
        return arrange(&plain.nodes, shape.least_percent);
    map_free(&plain.by_parent_and_function);
    AUTO(growing_tree_free) struct growing_tree inverted = invert(&plain.nodes, shape);
    return arrange(&inverted.nodes, shape.least_percent);
}
