// Tells where functions begin and end from their code alone, where stripping has left assembly
// with neither symbols nor unwinding tables. A function ends at a return or jump that no branch
// before it leads past.
#pragma once

#include "symbols/symbol_table.h"

// The end of the function that starts here.
uint64_t carving_find_end(const struct module *module, uint64_t start);

// Adds a symbol, with an empty name, for each function in this range.
void carving_add_functions(struct symbol_table *table, const struct module *module, uint64_t start,
                           uint64_t end);
