// OpenGL's shaders, as glslang takes them for Vulkan.
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

// Appends the source, with the words of versions before 1.40 and ES 3.10 brought up to date. Where
// it is isolated, no #include works in what is appended.
void glsl_prepare(const char *source, const char *stage, bool is_isolated, struct buffer *out);
