// The stack of a perf sample: the user's part unwound from its registers, or taken from its call
// chain, and the kernel's part inside that.
#pragma once

#include "cpu/records.h"
#include "cpu/unwinder.h"

// The sample_regs_user that unwinding uses: the general registers and the program counter.
#define SAMPLED_REGISTERS UINT64_C(0xff01ff)

struct sample_stacks {
    struct stack_store *store;
    struct address_spaces *spaces;
    struct unwinder *unwinder;
    ARRAY(struct stack_frame) kernel_frames, user_frames;
};

// Never 0.
uint32_t sample_stack_add(struct sample_stacks *stacks, const struct perf_event_attr *attributes,
                          const struct sample_record *sample, bool is_in_kernel);
