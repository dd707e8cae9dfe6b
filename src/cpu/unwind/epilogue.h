// Makes an unwinding rule for code that has none, such as assembly and compiled OpenCL kernels, by
// following it to a return and noting what becomes of the stack pointer on the way.
#pragma once

#include "cpu/unwind/code.h"
#include "symbols/unwind_rule.h"

// `address` is the start of the next instruction to run.
bool epilogue_find_rule(struct code_cache *code, const struct module *module, uint64_t address,
                        struct unwind_rule *rule);
