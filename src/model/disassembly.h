// The instructions of sampled functions, each with its samples.
#pragma once

#include "model/code.h"
#include "model/disassembler.h"
#include "model/profile.h"

struct sampled_instruction {
    uint32_t function; // that holds it
    struct share function_share;
    struct instruction instruction;
    const uint8_t *bytes;
    struct share share;
    uint32_t target_function; // where it calls or jumps to another function whose code is stored
};

// Returning false ends the walk.
typedef bool instruction_visitor(void *context, const struct sampled_instruction *sampled);

// Visits the code that holds samples of the chosen functions, which for an inlined one is that of
// its hosts: the hottest function first, and each in the order of its addresses. `undecoded` gains
// the samples in code that is not stored or is not x86-64. False where nothing is chosen.
bool disassembly_walk(struct model *model, const struct profile *profile, const bool *is_chosen,
                      instruction_visitor *visit, void *context, struct share *undecoded);
