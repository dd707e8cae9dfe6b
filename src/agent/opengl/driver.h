// The agent's own way into OpenGL, and what a context can do.
#pragma once

#include "api/opengl.h"

#include <stdbool.h>

// clang-format off
#define EACH_DRIVER_FUNCTION(FUNCTION) \
    FUNCTION(GetError) FUNCTION(GetString) FUNCTION(GetStringi) FUNCTION(GetIntegerv) \
    FUNCTION(GetInteger64v) FUNCTION(GetFloatv) FUNCTION(GetPointerv) FUNCTION(IsEnabled) \
    FUNCTION(Enable) FUNCTION(Disable) FUNCTION(Flush) FUNCTION(PixelStorei) \
    FUNCTION(DebugMessageCallback) \
    FUNCTION(GenQueries) FUNCTION(DeleteQueries) FUNCTION(QueryCounter) FUNCTION(GetQueryiv) \
    FUNCTION(GetQueryObjectuiv) FUNCTION(GetQueryObjectui64v) \
    FUNCTION(IsBuffer) FUNCTION(BindBuffer) FUNCTION(GetBufferSubData) FUNCTION(MapBufferRange) \
    FUNCTION(UnmapBuffer) \
    FUNCTION(IsTexture) FUNCTION(ActiveTexture) FUNCTION(BindTexture) FUNCTION(GetTexImage) \
    FUNCTION(GetTexLevelParameteriv) FUNCTION(GetTextureLevelParameteriv) \
    FUNCTION(GetTextureParameteriv) \
    FUNCTION(IsRenderbuffer) FUNCTION(GenRenderbuffers) FUNCTION(DeleteRenderbuffers) \
    FUNCTION(BindRenderbuffer) FUNCTION(RenderbufferStorage) FUNCTION(GetRenderbufferParameteriv) \
    FUNCTION(GetNamedRenderbufferParameteriv) \
    FUNCTION(IsFramebuffer) FUNCTION(GenFramebuffers) FUNCTION(DeleteFramebuffers) \
    FUNCTION(BindFramebuffer) FUNCTION(FramebufferRenderbuffer) FUNCTION(FramebufferTexture2D) \
    FUNCTION(FramebufferTextureLayer) FUNCTION(GetFramebufferAttachmentParameteriv) \
    FUNCTION(BlitFramebuffer) FUNCTION(ReadBuffer) FUNCTION(ReadPixels) \
    FUNCTION(GetShaderiv) FUNCTION(GetShaderSource) FUNCTION(IsProgram) FUNCTION(GetProgramiv) \
    FUNCTION(GetAttachedShaders) FUNCTION(GetActiveUniform) FUNCTION(GetUniformLocation) \
    FUNCTION(GetUniformfv) FUNCTION(GetUniformiv) \
    FUNCTION(GetActiveUniformsiv) FUNCTION(GetActiveUniformBlockiv) FUNCTION(GetInteger64i_v)
// clang-format on

#define DRIVER_MEMBER(name) __typeof__(gl##name) *(name);

// A function may be there, and still be one that the context does not have: ask first.
struct opengl_driver {
    EACH_DRIVER_FUNCTION(DRIVER_MEMBER)
    bool is_embedded;       // OpenGL ES
    bool has_old_functions; // those that the core profile lacks
    bool has_debug_output;
    int version; // 46 for 4.6
};

// For the current context. False where its functions cannot be found.
bool opengl_driver_load(struct opengl_driver *gl, bool is_egl);

bool opengl_driver_has_extension(const struct opengl_driver *gl, const char *name);

// The versions from which OpenGL and OpenGL ES have something.
#define NEVER_IN_ES 1000
static inline bool opengl_driver_is_at_least(const struct opengl_driver *gl, int desktop,
                                             int embedded)
{
    return gl->version >= (gl->is_embedded ? embedded : desktop);
}

static inline GLint opengl_driver_integer(const struct opengl_driver *gl, GLenum name)
{
    GLint values[16] = {0};
    gl->GetIntegerv(name, values);
    return values[0];
}
