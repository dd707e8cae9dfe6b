// The constants of OpenGL, GLX and EGL by name. One number has many names, so each is looked up in
// a group of Khronos's registry, such as PrimitiveType. "Any" has all that are not small or bits.
#pragma once

#include "base/buffer.h"

#include <stdint.h>

// A group's name ends at a NUL, a space or a `[`. Gives NULL where the value has no name.
const char *opengl_enum_name(const char *group, uint64_t value);

// The same, only of that group.
const char *opengl_name_in_group(const char *group, uint64_t value);

// The name, or else the number.
void opengl_append_enum(struct buffer *out, const char *group, uint64_t value);

// As A|B.
void opengl_append_flags(struct buffer *out, const char *group, uint64_t flags);
