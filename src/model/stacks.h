// Call stacks and what names them. Every number in here is a valid index: what a capture got wrong
// became 0, and item 0 of each array stands for "unknown".
#pragma once

#include "base/intern.h"
#include "capture/cpu_tables.h"
#include "model/model.h"

#define INLINE_DEPTH_LIMIT 256

struct code_module {
    const char *path;
    const char *name; // without the folder
    const char *build_id;
    int64_t machine;
    bool is_kernel;
    // Its functions would pass for the program's, so its frames in a row are one: "[hetscope]".
    bool is_agent;
};

// A module's frames that have no symbol share a function named as in "[libc.so.6]".
struct code_function {
    const char *name;
    uint32_t module;
    uint32_t file;
    bool has_symbol;
};

struct location {
    uint32_t function;
    uint32_t file;
    uint32_t line; // 0 where unknown
    bool is_inlined;
};

// An instruction. It has at least one location: the function that holds it, then those inlined.
struct code_frame {
    uint64_t address;
    uint32_t module;
    uint32_t first_location;
    uint32_t location_count;
};

// A stack's id is the index of its innermost node. A parent's is lower; an outermost node's is 0.
struct stack_node {
    uint32_t parent;
    uint32_t frame;
    uint32_t marks; // enum stack_mark
};

struct stacks {
    ARRAY(struct code_module) modules;
    ARRAY(const char *) files; // paths; item 0 is NULL
    ARRAY(struct code_function) functions;
    ARRAY(struct location) locations;
    ARRAY(struct code_frame) frames;
    ARRAY(struct stack_node) nodes;
    struct arena texts;
};

const struct stacks *model_stacks(struct model *model) NEVER_NULL;

// An identifier as a capture stores it, or 0 where it is out of range.
static inline uint32_t index_below(int64_t id, size_t count)
{
    return (uint64_t)id < count ? (uint32_t)id : 0;
}

// A stack id as a capture stores it, made safe to use.
static inline uint32_t stacks_checked_id(const struct stacks *stacks, int64_t id)
{
    return index_below(id, stacks->nodes.count);
}

static inline const struct code_frame *stacks_frame(const struct stacks *stacks, uint32_t stack)
{
    return &stacks->frames.items[stacks->nodes.items[stack].frame];
}

// The frame's locations, outermost first.
static inline const struct location *stacks_locations(const struct stacks *stacks,
                                                      const struct code_frame *frame)
{
    return &stacks->locations.items[frame->first_location];
}

static inline const struct location *stacks_innermost(const struct stacks *stacks, uint32_t stack)
{
    const struct code_frame *frame = stacks_frame(stacks, stack);
    return stacks_locations(stacks, frame) + frame->location_count - 1;
}

static inline const char *stacks_function_name(const struct stacks *stacks, uint32_t function)
{
    return stacks->functions.items[function].name;
}

static inline const struct code_module *stacks_module_of(const struct stacks *stacks,
                                                         uint32_t function)
{
    return &stacks->modules.items[stacks->functions.items[function].module];
}

// Visits a stack's locations from the innermost outwards, inlined ones included:
//     for (struct stack_walk walk = {stacks, id}; stack_walk_next(&walk);) use(walk.location);
struct stack_walk {
    const struct stacks *stacks;
    uint32_t next_node;
    const struct code_frame *frame;
    const struct location *location;
};

bool stack_walk_next(struct stack_walk *walk);

// Every name, outermost first, joined by ';'. One within a name becomes ':'.
void stacks_append_folded(const struct stacks *stacks, uint32_t stack, struct buffer *out);

// The innermost place in the program's own code: outside the kernel, the C and C++ libraries,
// system headers and OpenCL. Failing that, the innermost of all. NULL for stack 0.
const struct location *stacks_call_site(const struct stacks *stacks, uint32_t stack);

// That place as "multiply (matmul.c:42)", or "multiply (matmul)" without lines. NULL for stack 0;
// otherwise the text is in `label`, which is emptied first.
const char *stacks_call_site_label(const struct stacks *stacks, uint32_t stack,
                                   struct buffer *label);
