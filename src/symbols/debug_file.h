// Finds what was stripped from an ELF file.
#pragma once

#include "base/buffer.h"
#include "symbols/debuginfod.h"

// The module's separate debug file, by build id or by its link, or -1. HETSCOPE_DEBUG_DIR names
// a folder to try before /usr/lib/debug. `debuginfod`, which may be NULL, is asked last.
int debug_file_open(const struct module *module, Elf *elf, struct debuginfod *debuginfod);

// The symbols in .gnu_debugdata (MiniDebugInfo), or NULL. `image` must outlive the handle.
Elf *debug_file_unpack_symbols(Elf *elf, struct buffer *image);
