// Completes stacks that are deeper than the copy taken with a sample. The kernel's copy also ends
// at a page that the program has not touched, as in a large array on the stack.
//
// The outer part is read from the running thread a moment later, and is used if it still has the
// return addresses that the copy ends in. Where it has not, the outer part that last went with the
// same code at the same depth serves. Where those two disagree the thread's outer frames are
// changing, and the stack is left short. So is that of such a thread when the recorder comes late.
#pragma once

#include "base/buffer.h"
#include "cpu/unwind/walk.h"

// One thread's. All zeros is a thread that nothing is known of.
struct joiner {
    struct buffer outer;
    uint64_t outer_start;
    int64_t outer_time_ns;
    uint64_t stack_top; // 0 until known
    struct map anchors; // by position
    uint32_t learned_ms;
    int doubt;
    int64_t changed_ns;        // samples up to this time may belong to either of two outer parts
    int64_t restless_until_ns; // its outer part has changed lately, and is expected to again
};

void joiner_free(struct joiner *joiner);

// Learns from a stack that was complete, once the store has set its nodes.
void joiner_learn(struct joiner *joiner, const struct walk *walk, int64_t time_ns);

// For a walk that ran out of stack. Gives the whole stack without its innermost frame, or 0 after
// leaving the walk's frames as they were. `tid` is 0 for a thread that cannot be read.
uint32_t joiner_join(struct joiner *joiner, struct stack_store *store, struct walk *walk, int tid,
                     int64_t time_ns);
