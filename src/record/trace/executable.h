// Whether the agent can be loaded into a program.
#pragma once

#include "base/error.h"

// False, with the cause and the remedy, for one that is static, 32-bit or on another C library,
// and, where it is yet to be launched, for one that gains privileges. True for a script.
bool executable_takes_agent(const char *path, const char *name, bool is_launched,
                            struct error *error);
