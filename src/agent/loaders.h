// Hooks the functions that an OpenCL loader exports, or a driver that is linked without one.
#pragma once

#include "agent/library.h"

bool loaders_is_loader(const struct library *library);
bool loaders_is_hooked(const struct library *library);

// Redirects the library's symbols, so that every later look-up finds the hooks, and the references
// that other libraries have bound already. No library may be half relocated meanwhile.
bool loaders_hook(const struct library *library);
