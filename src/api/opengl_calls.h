// Every function of OpenGL, OpenGL ES, GLX and EGL. The rows are made at build time from Khronos's
// registry, by cmake/opengl_tables.py and the patterns in cmake/opengl_rules.py.
#pragma once

#include "api/kinds.h"

#include <stdbool.h>
#include <stddef.h>

enum opengl_kind {
    OPENGL_KIND_OTHER,
    OPENGL_KIND_DRAW,
    OPENGL_KIND_CLEAR,
    OPENGL_KIND_DISPATCH,
    OPENGL_KIND_SWAP,
    OPENGL_KIND_STATE,
    OPENGL_KIND_UNIFORM,
    OPENGL_KIND_VERTEX,
    OPENGL_KIND_MATRIX,
    OPENGL_KIND_TRANSFER,
    OPENGL_KIND_OBJECT,
    OPENGL_KIND_SHADER,
    OPENGL_KIND_GET,
    OPENGL_KIND_SYNC,
    OPENGL_KIND_DEBUG,
    OPENGL_KIND_WINDOW, // GLX and EGL
    OPENGL_KIND_COUNT,
};

// What the agent does around a call, besides recording it.
enum opengl_duty {
    OPENGL_DUTY_NONE,
    OPENGL_DUTY_LOOK_UP,
    OPENGL_DUTY_CREATE_CONTEXT,
    OPENGL_DUTY_MAKE_CURRENT,
    OPENGL_DUTY_DESTROY_CONTEXT,
    OPENGL_DUTY_SWAP,
    OPENGL_DUTY_FINISH,
    OPENGL_DUTY_FLUSH,
    OPENGL_DUTY_WORK,
    OPENGL_DUTY_CALL_LIST,
    OPENGL_DUTY_BEGIN,
    OPENGL_DUTY_END,
    OPENGL_DUTY_NEW_LIST,
    OPENGL_DUTY_END_LIST,
    OPENGL_DUTY_PUSH_GROUP,
    OPENGL_DUTY_POP_GROUP,
    OPENGL_DUTY_CREATE,
    OPENGL_DUTY_DELETE,
    OPENGL_DUTY_STORE,
    OPENGL_DUTY_COMPILE,
    OPENGL_DUTY_LINK,
    OPENGL_DUTY_LABEL,
    OPENGL_DUTY_GET_LABEL,
    OPENGL_DUTY_GET_QUERY,
    OPENGL_DUTY_GET_ERROR,
    OPENGL_DUTY_COUNT,
};

// What a function does to the piece of state that its row names.
enum opengl_effect {
    OPENGL_STATE_KEEPS,
    OPENGL_STATE_SETS_WHOLE,
    OPENGL_STATE_SETS_PART, // the one that its first argument names
    OPENGL_STATE_CHANGES,
    OPENGL_STATE_CHANGES_ANY,
};

// The pieces of state that depend on each other.
enum {
    OPENGL_PIECE_TEXTURE_UNIT,
    OPENGL_PIECE_TEXTURES,
    OPENGL_PIECE_SWITCHES,
    OPENGL_PIECE_BUFFERS,
    OPENGL_PIECE_VERTEX_ARRAY,
};

#define OPENGL_STATE_LIMIT 48

struct opengl_function {
    // Offsets into opengl_texts. Parameters are as in api/signature.h; the first form leaves out
    // uniforms' values and arrays of data, which may be secrets.
    uint32_t name, parameters, parameters_with_values;
    uint32_t real_parameters; // a bit for each that is a float or a double
    uint8_t parameter_count;
    uint8_t kind, duty, object_kind, effect, piece;
    bool is_deprecated; // the core profile lacks it
    bool counts_a_vertex;
    bool takes_a_query; // by name, as its parameter `id`
};

// In the order of their names.
extern const struct opengl_function opengl_functions[];
extern const size_t opengl_function_count;
extern const char opengl_texts[];

// The constants that glGet may take for a state variable, in some version or other.
extern const uint32_t opengl_variables[];
extern const size_t opengl_variable_count;

// NULL where the registry lacks it.
const struct opengl_function *opengl_function_named(const char *name);

static inline const char *opengl_function_name(const struct opengl_function *function)
{
    return opengl_texts + function->name;
}

static inline bool opengl_owns_name(const char *name)
{
    name += name[0] == 'e';
    return name[0] == 'g' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z';
}

// "draw", "state", "uniform"...
const char *opengl_kind_name(enum opengl_kind kind);
