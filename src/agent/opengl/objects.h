// The program's OpenGL objects, by the names that the driver gave them.
#pragma once

#include "agent/opengl/context.h"

struct opengl_object {
    uint64_t owner; // a share group, or the context where the kind is not shared
    GLuint name;
    enum object_kind kind;
    uint64_t number; // counts within its kind, and is never used again
    GLenum target;   // of a texture, once it has storage
    int64_t size_bytes;
    uint64_t shape_hash;
    struct opengl_object *next;
};

// Gives a copy, since another thread may delete it. Shaders and programs share their names, so
// either kind finds both.
bool opengl_object_find(const struct opengl_context *context, enum object_kind kind, GLuint name,
                        struct opengl_object *copy);
