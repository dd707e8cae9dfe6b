#pragma once

#include "base/error.h"

// Answers a stepper on standard input, until that closes.
bool stepping_serve(struct error *error);
