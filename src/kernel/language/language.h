// From a snapshot's source to a module that the replay engine can instrument.
#pragma once

#include "snapshot/snapshot.h"

#include <llvm-c/Core.h>

// OpenCL's address spaces, as the modules number them. Generic pointers are private ones.
enum language_space {
    SPACE_PRIVATE = 0,
    SPACE_GLOBAL = 1,
    SPACE_LOCAL = 3,
    SPACE_CONSTANT = 4,
};

// The snapshot's kernel, what it calls, and nothing else. The program's own functions are
// unoptimized and have full debug information; the built-in ones have none. Only LLVM's intrinsics
// and the functions of kernel/replay/primitives.h are left undefined. Inline assembly, other
// unknown symbols, and a program that itself names a primitive or an intrinsic that touches memory
// (but for memcpy, memmove and memset) are refused. Compiled programs are kept for later calls.
bool language_compile(const struct snapshot *snapshot, LLVMContextRef context,
                      LLVMModuleRef *module, struct error *error);

// All of a program that language_compile has accepted, as clang made it. It ends with the context.
LLVMModuleRef language_open_program(const struct snapshot *snapshot, LLVMContextRef context);

// Whether the program was built with -cl-denorms-are-zero, which the engine must see to.
bool language_flushes_denormals(const struct snapshot *snapshot);
