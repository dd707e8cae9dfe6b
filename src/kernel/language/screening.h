// Refuses the symbols and the assembly through which a kernel could get past the engine.
#pragma once

#include "base/error.h"

#include <llvm-c/Core.h>

// For the program's own code, before anything is linked to it.
bool screening_check_program(LLVMModuleRef module, struct error *error);

// For the whole: every function has a body, or is an intrinsic or a primitive.
bool screening_check_linked(LLVMModuleRef module, struct error *error);
