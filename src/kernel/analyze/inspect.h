// Facts about kernels that show in LLVM's IR, and not in the ISA.
#pragma once

#include "base/map.h"
#include "kernel/analyze/step.h"

// Before optimizing: names each kernel, and notes the lines that mix float with a double literal.
void inspect_source(const struct step *step, LLVMModuleRef module, struct map *widened_lines);

// Gives the reason for each kernel that this target cannot run, and leaves it to be removed as dead
// code, so that the others compile. True if there was one.
bool inspect_drop_unsupported(const struct step *step, LLVMModuleRef module, bool is_optimized);

// After generating code: what is left of those lines, and of the private arrays.
void inspect_result(const struct step *step, LLVMModuleRef module, const struct map *widened_lines);

// The IR as a listing in the assembler's form, with .loc before each change of source line.
bool inspect_write_il(const struct step *step, LLVMModuleRef module, struct error *error);
