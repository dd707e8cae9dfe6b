// The program's OpenGL objects, by the names that the driver gave them.
#pragma once

#include "agent/opengl/call.h"

struct opengl_object {
    uint64_t owner; // a share group, or the context where the kind is not shared
    GLuint name;
    enum object_kind kind;
    uint64_t number; // counts within its kind, and is never used again
    GLenum target;   // of a texture, once it has storage
    int64_t size_bytes;
    uint64_t call_hashes[2]; // of the calls that last gave it storage, and then its levels
    struct opengl_object *next;
};

// Gives a copy, since another thread may delete it. Shaders and programs share their names, so
// either kind finds both.
bool opengl_object_find(const struct opengl_context *context, enum object_kind kind, GLuint name,
                        struct opengl_object *copy);

// These only tell the recorder. The first gives the object's number.
uint64_t opengl_object_announce(const struct opengl_call *call, enum object_kind kind, GLuint name);
void opengl_object_release(const struct opengl_call *call, enum object_kind kind, uint64_t number);

// Of this kind so far, deleted or not.
uint64_t opengl_object_count(enum object_kind kind);

// In shaders.c. After glCreateShaderProgramv, which compiles, links and deletes a shader in one.
void opengl_note_whole_program(const struct opengl_call *call);
