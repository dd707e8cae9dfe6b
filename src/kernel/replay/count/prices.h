// What one instruction of the program's own adds to the counters, for each work-item that runs it.
#pragma once

#include "replay/replay.h"

#include <llvm-c/Core.h>

struct price {
    uint32_t amounts[REPLAY_COUNTER_COUNT];
};

// Accesses to memory are not among it.
struct price prices_of(LLVMValueRef instruction);
