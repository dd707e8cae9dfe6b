// Reading an object's contents for the debugger. Whatever is changed for that is put back.
#pragma once

#include "agent/opengl/storage.h"
#include "base/error.h"
#include "protocol/stop_opengl.h"

#include <stddef.h>

struct opengl_context;

struct opengl_reading {
    const struct opengl_context *context;
    const struct opengl_driver *gl;
    struct opengl_contents_request request;
    struct opengl_contents contents;
    GLenum format, type; // to ask the driver for
    int fd;
    char *memory;
    size_t layer_bytes;
    struct error *error;
};

// Chooses the form of the texels, and makes room for them. `component` is GL_FLOAT and the like.
bool opengl_reading_prepare(struct opengl_reading *reading, GLenum format, GLenum component,
                            GLint bits, const GLint size[3]);

// What the texture holds, and that level's size. Fails where it has no such level.
bool opengl_reading_describe_texture(struct opengl_reading *reading, GLuint name, GLint level,
                                     struct opengl_storage *storage, GLint size[3]);

// framebuffers.c
bool opengl_read_framebuffer(struct opengl_reading *reading);
bool opengl_read_renderbuffer(struct opengl_reading *reading);
// For a texture that glGetTexImage cannot read: by attaching its layers to a framebuffer of ours.
bool opengl_read_by_attaching(struct opengl_reading *reading, const struct opengl_storage *storage,
                              const GLint size[3]);
