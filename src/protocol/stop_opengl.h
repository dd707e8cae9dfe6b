// The debugger's requests about OpenGL (protocol/stop.h). Each is about the context that is current
// on the stopped thread, whose number is the reply's first word.
#pragma once

#include <stdint.h>

// The words of ASK_GL_CONTENTS.
struct opengl_contents_request {
    uint64_t kind; // enum object_kind
    int64_t name;  // OPENGL_DRAW_FRAMEBUFFER for the one that is drawn to
    int64_t level;
    uint64_t attachment; // GL_COLOR_ATTACHMENT0 and the like; 0 for the first that there is
};

#define OPENGL_DRAW_FRAMEBUFFER (-1)

enum opengl_texel {
    OPENGL_TEXEL_NONE, // a buffer's bytes
    OPENGL_TEXEL_UNORM8,
    OPENGL_TEXEL_FLOAT,
    OPENGL_TEXEL_INT,
    OPENGL_TEXEL_UINT,
};

// Its reply's words. The memory holds the rows without padding, from the bottom one up.
struct opengl_contents {
    uint64_t context;
    uint64_t size_bytes;
    uint64_t texel; // enum opengl_texel
    uint64_t channel_count;
    uint64_t size[3]; // a cube map's faces and an array's layers are its depth
};

// ASK_GL_STATE and ASK_GL_UNIFORMS give as many of these as the reply's second word says. The
// latter takes a program's name, or 0 for the one in use, and gives that name as the third word.
struct opengl_variable {
    uint32_t code;  // a state variable's constant, or a uniform's type
    int32_t place;  // the texture unit, or -1; the uniform's location, or -1 in a block
    uint32_t count; // of values
    char name[116]; // of a uniform
    double values[16];
};

#define OPENGL_VARIABLE_LIMIT 8192
