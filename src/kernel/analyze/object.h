#pragma once

#include "kernel/analyze/step.h"

// Reports the size of each function in the step's "object" part, an ELF file, and makes that file
// the binary if one is wanted.
bool object_finish(const struct step *step, struct error *error);
