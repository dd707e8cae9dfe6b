#pragma once

#include "base/error.h"

#include <string.h>

// Reads a job from standard input, runs its steps side by side, and writes the answer.
bool schedule_serve(struct error *error);
