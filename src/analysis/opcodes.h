// What each instruction does, as far as its name tells: its unit, its cost and where it goes next.
#pragma once

#include "analysis/target.h"

enum dialect {
    DIALECT_AMD,
    DIALECT_SASS,
    DIALECT_PTX,
    DIALECT_INTEL,
    DIALECT_HOST,
    DIALECT_LLVM,
};

enum unit {
    UNIT_VECTOR,
    UNIT_SCALAR,
    UNIT_SPECIAL, // reciprocals, roots and the like
    UNIT_DOUBLE,
    UNIT_GLOBAL,
    UNIT_LOCAL,
    UNIT_CONSTANT,
    UNIT_SCRATCH,
    UNIT_BRANCH,
    UNIT_WAIT,
    UNIT_OTHER,
    UNIT_COUNT,
};

enum flow {
    FLOW_NEXT,
    FLOW_BRANCH, // to its label, or on
    FLOW_JUMP,   // to its label, unless it has a predicate
    FLOW_END,    // likewise
};

struct opcode_rule {
    const char *patterns; // shell patterns with blanks between
    enum unit unit;
    int rate; // cost, in plain instructions; 0 for the target's own figure for doubles
    enum flow flow;
};

const struct opcode_rule *opcodes_classify(enum dialect dialect, const char *opcode);

// Cycles for which one wave keeps the unit busy, waiting aside; 0 where that is not modelled.
int opcodes_cycles(enum dialect dialect, const struct target *target,
                   const struct opcode_rule *rule);

const char *unit_name(enum unit unit);

// Whether any of such patterns matches.
bool opcodes_match(const char *patterns, const char *opcode);
