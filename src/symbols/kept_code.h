// Stores the machine code and line tables of functions that samples fell in.
//
// A large program's seldom sampled functions would be most of a capture. So past an allowance, a
// function is stored piece by piece, where its samples are, and whole once it has enough of them.
#pragma once

#include "symbols/module_names.h"
#include "symbols/source_files.h"

// Set `files` and leave the rest zero.
struct kept_code {
    struct source_files *files;
    size_t total_bytes;
    struct intern_set starts;              // a module and an address
    ARRAY(struct kept_function) functions; // by that number
};

void kept_code_free(struct kept_code *kept);

// Once for each sampled address.
void kept_code_add(struct kept_code *kept, const struct module_names *names,
                   const struct symbol *symbol, uint32_t function, uint64_t address);
