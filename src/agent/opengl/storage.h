// Asks the driver what a texture, a buffer or a renderbuffer holds, without raising an error.
#pragma once

#include "agent/opengl/driver.h"

#include <stdint.h>

struct opengl_storage {
    GLuint name; // 0 where nothing is known
    GLenum target;
    GLint format, width, height, depth, level_count, samples;
    int64_t size_bytes; // of the texels, which a driver may pad; INT64_MIN where unknown
};

// The query for what is bound to the target, which may be a face of a cube map. 0 for none.
GLenum opengl_binding_query(GLenum target);

// 0 where nothing is, or the target is none.
GLuint opengl_bound_name(const struct opengl_driver *gl, GLenum target);

bool opengl_is_texture_binding(GLenum query);

// Of what is bound to the target or, where that is 0, of the object with this name.
struct opengl_storage opengl_texture_storage(const struct opengl_driver *gl, GLenum target,
                                             GLuint name);
struct opengl_storage opengl_renderbuffer_storage(const struct opengl_driver *gl, GLenum target,
                                                  GLuint name);

// For the debugger alone: it clears the context's errors.
bool opengl_read_buffer(const struct opengl_driver *gl, GLuint name, int64_t offset_bytes,
                        int64_t size_bytes, void *out);
