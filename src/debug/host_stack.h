// Call stacks as the debugger shows them.
#pragma once

#include "cpu/unwinder.h"
#include "model/model.h"

struct frame {
    const char *function;
    const char *arguments; // NULL where unknown, as are the next three
    const char *file;
    int64_t line;
    const char *module;
    bool is_site; // see `frames`
};

// Innermost first. All zeros is an empty list.
struct frames {
    ARRAY(struct frame) all;
    struct arena texts;
    const char *site; // the innermost place in the program's own code, as a label; may be NULL
};

// Copies the texts.
void frames_add(struct frames *frames, struct frame frame);
void frames_add_stack(struct frames *frames, struct model *model, int64_t stack_id);

// Leaves it empty.
void frames_free(struct frames *frames);

// Unwinds threads that stand still, into a capture of its own in memory. So their frames are named
// as a recording's are. All zeros is one that starts when first needed.
struct host_unwinder {
    int fd;
    struct capture_writer *writer;
    struct stack_store *store;
    struct address_spaces *spaces;
    struct unwinder *unwinder;
    struct model *model;
};

// The thread's stack is read here.
bool host_unwind(struct host_unwinder *host, struct thread_snapshot thread, struct frames *frames,
                 struct error *error);
void host_unwinder_free(struct host_unwinder *host);
