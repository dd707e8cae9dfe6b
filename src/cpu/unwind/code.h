// Reads a program's machine code: from a module's file, or from memory where it was generated.
#pragma once

#include "symbols/instruction.h"
#include "symbols/module.h"

#define CODE_PAGE_BYTES 1024

// All zeros is empty.
struct code_cache {
    bool is_live; // processes may be read
    struct code_page {
        const struct module *module;
        uint64_t start;
        size_t size;
        uint8_t bytes[CODE_PAGE_BYTES + INSTRUCTION_LIMIT_BYTES];
    } generated, pages[1024];
};

// Generated code changes: call this before looking at it anew.
static inline void code_forget_generated(struct code_cache *cache)
{
    cache->generated.module = NULL;
}

bool code_decode(struct code_cache *cache, const struct module *module, uint64_t address,
                 struct instruction *out);

// Reads another process's memory, up to the first page that is not there. Gives the size read.
size_t code_read_process(int pid, uint64_t address, void *out, size_t size);
