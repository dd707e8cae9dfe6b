// A hook is one of a row of small functions that differ only in their index. Each saves the
// argument registers below the return address and the stack arguments, and calls hook_run.
#pragma once

#define THUNK_COUNT 4096
#define THUNK_BYTES 16

#ifndef __ASSEMBLER__
#include "base/processor.h"

#include <stddef.h>

extern const char agent_thunks[THUNK_COUNT][THUNK_BYTES] __attribute__((visibility("hidden")));

uint64_t hook_run(size_t thunk_index, uint64_t *frame);

#define FRAME_BASE_REGISTER (-1) // the caller's frame pointer
#define FRAME_RETURN_ADDRESS REGISTER_ARGUMENT_COUNT

static inline size_t frame_slot(size_t argument_index)
{
    return argument_index + (argument_index >= REGISTER_ARGUMENT_COUNT);
}
#endif
