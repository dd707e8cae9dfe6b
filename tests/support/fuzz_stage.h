// What the fuzz targets of the console, DAP and HTTP act on: the captures that seeds.py has put
// beside them.
#pragma once

#include "debug/debugger.h"

#include <stddef.h>

// The path lasts. It also moves the process to a folder that no longer exists, so that no relative
// name reads or makes a file.
char *stage_path(const char *name);

// False for an input that could name a file outside that folder.
bool stage_admits(const uint8_t *data, size_t size);

// A session on blur.hets, stopped inside its kernel and with no breakpoints. Opening one is slow,
// so it is kept from input to input for as long as it can be brought back there.
struct debugger *stage_debugger(void);
