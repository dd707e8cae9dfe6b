// Names for ranges of addresses: from ELF, from the kernel, or from a just-in-time compiler.
// All zeros is an empty table.
#pragma once

#include "base/arena.h"
#include "symbols/module.h"

#include <stdio.h>

struct symbol {
    uint64_t start;
    uint64_t end; // 0 while unknown: sorting makes it the next symbol's start
    const char *name;
    uint32_t rank; // of two at one address, the higher names it
};

struct symbol_table {
    ARRAY(struct symbol) symbols;
    struct arena names;
};

void symbol_table_free(struct symbol_table *table);

// Names stay in the ELF handle, which must outlive the table. Sort after adding.
void symbol_table_add_elf(struct symbol_table *table, Elf *elf);
// Names the stubs through which other modules are called, as "memcpy@plt".
void symbol_table_add_stubs(struct symbol_table *table, Elf *elf);
// Reads /proc/kallsyms, as far as is needed for this address.
void symbol_table_add_kernel(struct symbol_table *table, FILE *stream, uint64_t address);
// Reads on in a perf map, which may still be growing.
void symbol_table_add_perf_map(struct symbol_table *table, FILE *stream);
void symbol_table_sort(struct symbol_table *table);

// NULL where no symbol holds the address.
struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

// The name as people know it: demangled, and without what compilers add. The caller frees it.
char *symbol_display_name(const char *name);
