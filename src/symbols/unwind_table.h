// Finds the call frame information for an address of a module. It belongs to one thread.
#pragma once

#include "symbols/module.h"
#include "symbols/unwind_rule.h"

struct unwind_table;

// Empty where the module has none.
struct unwind_table *unwind_table_open(const struct module *module);
void unwind_table_close(struct unwind_table *table);

bool unwind_table_find_function(struct unwind_table *table, uint64_t address, uint64_t *start,
                                uint64_t *end);
bool unwind_table_find_rule(struct unwind_table *table, uint64_t address, struct unwind_rule *rule);

// The stretch without rules that the address lies in: from one function's end to the next's start.
void unwind_table_find_hole(struct unwind_table *table, uint64_t address, uint64_t *start,
                            uint64_t *end);
