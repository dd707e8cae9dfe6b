// Goes from frame to caller through copies of a stack.
#pragma once

#include "cpu/unwind/sites.h"

#define FRAME_LIMIT 32768

struct registers {
    uint64_t values[REGISTER_COUNT]; // by DWARF's numbers
    uint32_t known;                  // a bit for each
};

struct stack_copy {
    uint64_t start;
    struct bytes bytes;
};

static inline bool stack_copy_read(const struct stack_copy *copy, uint64_t address, uint64_t *word)
{
    uint64_t offset = address - copy->start;
    if (offset >= copy->bytes.size || copy->bytes.size - offset < sizeof *word)
        return false;
    memcpy(word, (const char *)copy->bytes.data + offset, sizeof *word);
    return true;
}

struct position {
    uint64_t pc;
    uint64_t stack_pointer;
};

enum walk_end {
    WALK_COMPLETE,
    WALK_OUT_OF_STACK, // it can go on from `registers`, given more
    WALK_LOST,
};

struct walk {
    struct sites *sites;
    const struct address_space *space;
    struct stack_copy window; // taken with the registers
    struct stack_copy outer;  // taken later, so that whatever is read from it is checked

    // The outermost frame so far.
    struct registers registers;
    struct site *site;
    bool is_interrupted; // and not at a call

    const struct site *first_site;
    size_t count;
    size_t first_guess; // the index of the first frame found without tables, or 0
    size_t first_scan;  // of the first found by searching, or 0
    struct stack_frame frames[FRAME_LIMIT]; // innermost first
    struct position positions[FRAME_LIMIT];
};

// Makes the first frame; false where no code is mapped there. Set the fields above `outer` first.
bool walk_start(struct walk *walk, const struct registers *registers, bool is_return);

enum walk_end walk_run(struct walk *walk);
