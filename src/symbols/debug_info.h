// Inlined functions and source lines, from DWARF. A compilation unit is indexed when an address
// first falls in it.
#pragma once

#include "symbols/module.h"

struct debug_info;

// Borrows the descriptor. NULL where the file has no DWARF.
struct debug_info *debug_info_open(int fd);
void debug_info_close(struct debug_info *info);

// Its texts live as long as the debug_info does. A file may be relative to `folder`.
struct source_place {
    const char *folder;
    const char *file; // NULL where unknown
    int line;
};

// The main file of a compilation unit, once for each range of its code. False past the last.
bool debug_info_find_unit(struct debug_info *info, size_t index, struct source_place *place);

struct code_scope {
    const char *name; // as the linker knows it, where that is told; may be NULL
    struct source_place declared;
    struct source_place at;
};

#define SCOPE_LIMIT 64

// The function that holds the address, then those inlined there, inwards. Gives their number.
size_t debug_info_find_scopes(struct debug_info *info, uint64_t address,
                              struct code_scope scopes[static SCOPE_LIMIT]);

struct line_row {
    uint64_t address;
    struct source_place place;
};

struct line_rows {
    struct line_row *items;
    size_t count;
    size_t capacity;
};

// Appends a row for each change of line in this range of one function.
void debug_info_find_lines(struct debug_info *info, uint64_t start, uint64_t end,
                           struct line_rows *rows);
