// A profile's stacks merged by function, inlined ones included.
#pragma once

#include "model/profile.h"

// An inverted tree ends here, or deep recursion would take time in the square of its depth.
#define INVERTED_DEPTH_LIMIT 1000

struct call_node {
    uint32_t parent; // an index, lower than this node's
    uint32_t function;
    uint32_t depth; // 0 for the root, 1 for the outermost functions
    struct share total;
    struct share self; // inverted: the total at depth 1, and nothing deeper
};

// Item 0 is a root that has no function and holds all. A node is followed by its subtree, and
// heavier siblings come first. Free it with array_free.
struct call_tree {
    struct call_node *items;
    size_t count;
    size_t capacity;
};

struct call_tree_shape {
    bool is_inverted;     // from where samples fell towards their callers
    double least_percent; // of the root; lighter nodes are left out. Inverting deep stacks with 0
                          // takes memory for every frame of every stack.
    const bool *roots;    // by function, or NULL for all: only these may be at depth 1
};

struct call_tree call_tree_build(const struct profile *profile, struct call_tree_shape shape);
