// As much of a preprocessor as it takes to work out the name in `#include MACRO(...)`.
#pragma once

#include "base/array.h"
#include "snapshot/pool.h"

#define EXPANSION_BYTES 2048

// Each is what follows #define: the name, any parameters, and the body.
typedef ARRAY(const char *) macro_definitions;

// Conditions are not evaluated, so a macro may have several definitions. Variant 0 takes the latest
// of each, variant 1 the one before, and so on. False where the result is too long or too deep.
bool macros_expand(const macro_definitions *macros, size_t variant, const char *text,
                   char out[EXPANSION_BYTES]);
