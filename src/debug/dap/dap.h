// The Debug Adapter Protocol, for editors.
#pragma once

#include "debug/debugger.h"

// Serves one client on stdin and stdout, until it disconnects. What its `launch` or `attach` does
// not say is taken from `target`.
bool dap_serve(const struct debug_target *target, struct error *error);
