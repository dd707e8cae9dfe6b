// OpenCL 1.x has no atomic load. So a loop around atomic_cmpxchg starts with a plain read, and so
// does code that spares itself an atomic_max. Such a read is a guess, which the atomic puts right.
#pragma once

#include "kernel/replay/tool.h"

// Sets the sites' `is_guess`.
void guesses_find(struct build *build);
