// A kernel's optimized IR in a form that is quick to follow for one work-item.
//
// Following it computes what depends on ids and arguments alone: addresses, trip counts and most
// branches. What is loaded from memory is a guess, the same for the same address.
#pragma once

#include "analysis/job.h"
#include "base/map.h"

#include <llvm-c/Core.h>

// An address is its space, a region (an argument, a variable) and an offset, from the top down.
enum space {
    SPACE_GLOBAL,
    SPACE_LOCAL,
    SPACE_PRIVATE,
    SPACE_IMPLICIT, // AMD's hidden arguments
    SPACE_PACKET,   // and its dispatch packet
};

#define SPACE_SHIFT 56
#define REGION_SHIFT 40
#define REGION_START (INT64_C(1) << (REGION_SHIFT - 1))

// The time along the longest chain of results, and the accesses on it that left the first cache.
#define CHAIN_CYCLE (UINT64_C(1) << 24)
#define CHAIN_MISS UINT64_C(1)

struct value {
    union {
        int64_t integer; // sign-extended
        double real;
    };
    uint64_t ready; // as a chain
    bool is_guess;
};

// The low bits of a value, as a `struct value` holds them.
static inline int64_t trace_signed(uint64_t value, int bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

enum cost {
    COST_FLOAT, // with the integer multiplies that share its pipeline
    COST_INTEGER,
    COST_DOUBLE,
    COST_SPECIAL,
    COST_OTHER, // accesses, branches and scalar arithmetic
    COST_COUNT,
};

// Beyond LLVM's opcodes.
enum {
    ACTION_GUESS = 1000,
    ACTION_MULTIPLY_ADD,
    ACTION_SIGNED_MIN,
    ACTION_SIGNED_MAX,
    ACTION_UNSIGNED_MIN,
    ACTION_UNSIGNED_MAX,
    ACTION_BARRIER,
};

// The first slots of the values hold the work-item's place: three of each.
enum {
    SLOT_LOCAL_ID = 0,
    SLOT_GROUP_ID = 3,
    SLOT_LOCAL_SIZE = 6,
    SLOT_GROUP_COUNT = 9,
    SLOT_ZERO = 12,
};

struct operand {
    uint32_t slot;
    int64_t detail; // an index's scale; the block that a phi's value comes from or a case goes to
};

struct action {
    int code; // an LLVMOpcode, or one of the above
    uint32_t result;
    uint32_t first_operand;
    uint32_t operand_count;
    int bits;         // of an integer result; 0 for a real one
    int operand_bits; // of the first operand
    int predicate;
    int latency_cycles;
    int access; // its index among the accesses to memory, or -1
    unsigned line;
};

struct trace_block {
    uint32_t first_action;
    uint32_t phi_count;
    int64_t costs[COST_COUNT];
    int64_t issue_cycles;
};

struct memory_access {
    int code; // LLVMLoad, LLVMStore or LLVMAtomicRMW
    uint32_t block;
    int64_t size_bytes;
    uint64_t base; // equal for addresses that differ by a constant
};

struct trace_code {
    ARRAY(struct value) values;
    ARRAY(struct operand) operands;
    ARRAY(struct action) actions;
    ARRAY(struct trace_block) blocks;
    ARRAY(struct memory_access) accesses;
    word_list unset_arguments;
    bool has_calls;
    struct map slots; // from LLVM's values and blocks
};

void trace_code_build(LLVMValueRef kernel, const struct kernel_launch *launch,
                      const struct target *target, struct trace_code *code);
void trace_code_free(struct trace_code *code);
