// Links bitcode lazily: a function's body is read only if something needs it.
#pragma once

#include "base/error.h"

#include <llvm-c/Core.h>

// A module whose bodies are yet to be read. The bitcode must outlive it.
bool linking_open(LLVMContextRef context, const void *bitcode, size_t size, LLVMModuleRef *module,
                  struct error *error);

// Moves all of `source` into `module`, and disposes of it.
bool linking_take_all(LLVMModuleRef module, LLVMModuleRef source, struct error *error);

// The same for only `root`, which may be NULL, and what it or `module` needs.
bool linking_take_needed(LLVMModuleRef module, LLVMModuleRef source, LLVMValueRef root,
                         struct error *error);

// Keeps every definition but `kept` from being confused with another of its name.
void linking_hide_definitions(LLVMModuleRef module, LLVMValueRef kept);
