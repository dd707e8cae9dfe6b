// The programs and libraries that offline compilation looks for when it runs.
#pragma once

#include "base/error.h"

enum tool {
    TOOL_CLANG,
    TOOL_LINKER,
    TOOL_DEVICE_LIBS, // a folder
    TOOL_LIBCLC,
    TOOL_PTXAS,
    TOOL_NVDISASM,
    TOOL_OCLOC,
    TOOL_GLSLANG,
    TOOL_RADV, // its driver manifest
    TOOL_COUNT,
};

// Absolute, and valid until exit; NULL where it is not installed. An environment variable, such as
// HETSCOPE_PTXAS, overrides the search.
const char *tool_path(enum tool tool);

// Says what is missing, and how to get it.
bool tool_require(enum tool tool, struct error *error);
