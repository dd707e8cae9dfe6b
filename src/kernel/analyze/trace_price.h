// What an instruction of LLVM's IR will cost once it is machine code.
#pragma once

#include "kernel/analyze/trace_code.h"

struct price {
    enum cost cost;
    int count;
    int latency_cycles;
};

struct pricer {
    bool has_scalar_unit;
    struct map varying;   // values that differ among a wave's work-items
    struct map absorbers; // instructions that have an operand's work fused into them
};

struct pricer trace_pricer_make(LLVMValueRef kernel, const struct target *target);
void trace_pricer_free(struct pricer *pricer);

// Of arithmetic, asked in the instructions' order.
struct price trace_price(struct pricer *pricer, LLVMValueRef instruction);
