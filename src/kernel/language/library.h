// The built-in functions: ours (builtins/), and libclc's for the rest.
#pragma once

#include "base/error.h"

#include <llvm-c/Core.h>

// Defines those of the module's undefined functions that are built in.
bool library_link(LLVMModuleRef module, struct error *error);

// Whether it is one of kernel/replay/primitives.h.
bool library_is_primitive(const char *name);
