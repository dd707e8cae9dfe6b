// Turns calls of printf, which is variadic, into calls of the engine's __hetscope_printf.
#pragma once

#include <llvm-c/Core.h>

// Each call gets a function of its own to do the packing, which counts as a built-in one.
void printf_calls_lower(LLVMModuleRef module);
