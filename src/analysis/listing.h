// Assembly or IL from any of the compilers, as routines of instructions tied to source lines.
#pragma once

#include "analysis/opcodes.h"
#include "base/intern.h"

#define NO_INDEX SIZE_MAX
#define NOT_COUNTED (-1)

struct statement {
    const char *text;
    const char *opcode;
    const char *label; // the one before it, where a branch goes there
    const char *file;  // NULL, with line 0, where the compiler names none
    int64_t line;
    enum unit unit;
    enum flow flow;
    bool is_predicated;
    int cycles;
    size_t destination; // of a branch, among the routine's instructions; or NO_INDEX
    size_t block;
    int live_vgprs; // or NOT_COUNTED
    int live_sgprs;
};

struct basic_block {
    size_t first;
    size_t end;
    size_t successors[2]; // going on, and branching; NO_INDEX for none
    size_t loop;          // the header of the innermost loop that it is in, or NO_INDEX
    size_t outer_loop;    // of a header: the header of the loop around its own
    int loop_depth;
    size_t rank; // in reverse postorder, so only an edge that closes a loop does not raise it
};

struct routine {
    const char *name;
    ARRAY(struct statement) instructions;
    ARRAY(struct basic_block) blocks;
    ARRAY(size_t) order; // the blocks that can be reached, by rank
    bool is_left_out;    // a kernel that is not to be shown
};

struct listing {
    enum dialect dialect;
    ARRAY(struct routine) routines;
    struct intern_set texts;
    struct arena arena;
};

// Any text gives a listing, if only an empty one. The routines come with their blocks and loops.
void listing_parse(struct listing *listing, const char *text, enum dialect dialect,
                   const struct target *target);
void listing_free(struct listing *listing);

struct routine *listing_find(const struct listing *listing, const char *name);
