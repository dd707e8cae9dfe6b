// Turns a thread's registers and a copy of its stack into a stack of the store, with no need of
// frame pointers. It belongs to one thread.
#pragma once

#include "cpu/unwind/walk.h"

struct unwinder;

// `is_live`: the threads run here and now, and times are on CAPTURE_CLOCK.
struct unwinder *unwinder_new(struct stack_store *store, struct address_spaces *spaces,
                              bool is_live);
void unwinder_free(struct unwinder *unwinder);

struct thread_snapshot {
    int pid, tid;
    int64_t time_ns;            // 0 where unknown; the stack is then never joined to another
    struct registers registers; // the stack pointer and the program counter at least
    struct bytes stack;         // from the stack pointer up
    uint64_t sampled_pc;        // where not 0, the innermost frame is here instead
    bool is_at_return;          // the program counter is a return address
    bool is_sampled;            // as for stack_store_add
};

// 0 where the program counter is in no code that the process is known to have.
uint32_t unwinder_unwind(struct unwinder *unwinder, const struct thread_snapshot *snapshot);

// Sets the stack of a thread that stands still. The copy holds until the next call.
void unwinder_read_stack(struct unwinder *unwinder, struct thread_snapshot *snapshot,
                         size_t limit_bytes);

// Whether the last stack ended at an address that made no sense, as one in unknown code does.
bool unwinder_was_lost(const struct unwinder *unwinder);

// When a thread ends or executes another program.
void unwinder_forget_thread(struct unwinder *unwinder, int tid);

// Stacks that are deeper than their copies are best unwound soon after they are taken.
enum urgency {
    URGENCY_NONE,
    URGENCY_DEEP,     // there have been such stacks
    URGENCY_CHANGING, // and their outer parts change
    URGENCY_COUNT
};

// The highest since this was last asked.
enum urgency unwinder_take_urgency(struct unwinder *unwinder);
