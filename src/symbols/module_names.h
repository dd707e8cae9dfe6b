// All that can name one module's addresses, read when it is first asked for.
#pragma once

#include "base/buffer.h"
#include "symbols/debug_info.h"
#include "symbols/debuginfod.h"
#include "symbols/symbol_table.h"

struct module_names {
    const struct module *module;
    struct symbol_table table;
    struct debug_info *debug_info; // may be NULL

    Elf *elf, *debug_elf, *packed_elf;
    int debug_fd;
    struct buffer packed_image;
    bool has_stubs;
    struct unwind_table *unwind_table;
    struct map unnamed; // struct symbol *, by start
    struct symbol_table carved;
    struct map carved_holes;
    FILE *listing;         // the kernel's symbols, or a perf map
    uint64_t listed_until; // the address that the kernel's were last read for
    bool is_listing;       // `lister` has the table meanwhile
    pthread_t lister;
};

struct module_names *module_names_open(const struct module *module, struct debuginfod *debuginfod);
void module_names_close(struct module_names *names);

// Reads what is new or missing for addresses up to this one. Symbols found before may move.
// Without `must_finish`, it may go on in the background and give false: then nothing can be found
// until it has given true.
bool module_names_prepare(struct module_names *names, uint64_t last_address, bool must_finish);

// A function that has no symbol is named by its module and address, so that
// its samples count together. NULL where nothing is known. It holds until the next call.
struct symbol *module_names_find(struct module_names *names, uint64_t address);
