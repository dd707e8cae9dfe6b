// Refuses code that the engine could not keep within its own memory.
#pragma once

#include "base/error.h"

#include <llvm-c/Core.h>

// For the program's own code, before anything is linked to it.
bool screening_check_program(LLVMModuleRef module, struct error *error);

// For the whole: every call leads to a body, an intrinsic or a primitive, of the type it expects.
bool screening_check_calls(LLVMModuleRef module, struct error *error);

// Removes what functions and calls promise or ask of the optimizer and of NVPTX, none of which
// need hold once they are instrumented.
void screening_drop_attributes(LLVMModuleRef module);
