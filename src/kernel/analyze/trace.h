#pragma once

#include "kernel/analyze/step.h"

// Follows a sample of the groups of each kernel whose launch has a global size, and reports what an
// average group asks of the machine, with what had to be assumed. analysis/estimate.c reads that.
void trace_module(const struct step *step, LLVMModuleRef module);
