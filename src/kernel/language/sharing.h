// Which of a program's kernels may read and change one of its program-scope variables.
#pragma once

#include "base/arena.h"

#include <llvm-c/Core.h>
#include <stdbool.h>

struct sharing {
    const char *symbol;         // the same in all of the program's kernels
    const char *const *writers; // kernels, up to a NULL
    bool is_read;               // by the kernel that was asked about
    bool holds_pointer;
};

// `program` is what language_open_program gave.
struct sharing sharing_find(LLVMModuleRef program, const char *symbol, const char *kernel,
                            struct arena *arena);

bool sharing_is_writer(const struct sharing *sharing, const char *kernel);
