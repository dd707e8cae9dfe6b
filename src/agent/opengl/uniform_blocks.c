// The values of uniforms in blocks, from the buffers that are bound to them now.
#include "agent/opengl/uniform_blocks.h"

#include "agent/opengl/storage.h"
#include "base/macros.h"

#include <string.h>

// Four columns, each at a stride that no layout exceeds.
#define MEMBER_LIMIT_BYTES 256

struct uniform_type {
    GLenum type, scalar;
    GLint columns, rows;
};

// clang-format off
#define VECTORS(name, scalar) \
    {name, scalar, 1, 1}, {name##_VEC2, scalar, 1, 2}, {name##_VEC3, scalar, 1, 3}, \
    {name##_VEC4, scalar, 1, 4}
#define MATRICES(name) \
    {name##_MAT2, name, 2, 2}, {name##_MAT3, name, 3, 3}, {name##_MAT4, name, 4, 4}, \
    {name##_MAT2x3, name, 2, 3}, {name##_MAT2x4, name, 2, 4}, {name##_MAT3x2, name, 3, 2}, \
    {name##_MAT3x4, name, 3, 4}, {name##_MAT4x2, name, 4, 2}, {name##_MAT4x3, name, 4, 3}
static const struct uniform_type types[] = {
    VECTORS(GL_FLOAT, GL_FLOAT), VECTORS(GL_DOUBLE, GL_DOUBLE), VECTORS(GL_INT, GL_INT),
    VECTORS(GL_UNSIGNED_INT, GL_UNSIGNED_INT), VECTORS(GL_BOOL, GL_UNSIGNED_INT),
    MATRICES(GL_FLOAT), MATRICES(GL_DOUBLE),
};
// clang-format on

static double scalar_at(GLenum scalar, const char *bytes)
{
    union {
        GLfloat single;
        GLdouble whole;
        GLint integer;
        GLuint natural;
    } value;
    memcpy(&value, bytes, sizeof value);
    return scalar == GL_FLOAT    ? (double)value.single
           : scalar == GL_DOUBLE ? value.whole
           : scalar == GL_INT    ? (double)value.integer
                                 : (double)value.natural;
}

static GLint ask(const struct opengl_driver *gl, GLuint program, GLuint index, GLenum query)
{
    GLint value = -1;
    gl->GetActiveUniformsiv(program, 1, &index, query, &value);
    return value;
}

void opengl_read_block_member(const struct opengl_driver *gl, GLuint program, GLuint index,
                              GLint element, struct opengl_variable *variable)
{
    const struct uniform_type *type = types;
    while (type < types + LENGTH(types) && type->type != variable->code)
        type++;
    GLint block = opengl_driver_is_at_least(gl, 32, 30)
                      ? ask(gl, program, index, GL_UNIFORM_BLOCK_INDEX)
                      : -1;
    if (block < 0 || type == types + LENGTH(types))
        return;
    GLint binding = 0;
    GLint64 buffer = 0;
    GLint64 start = 0;
    gl->GetActiveUniformBlockiv(program, (GLuint)block, GL_UNIFORM_BLOCK_BINDING, &binding);
    gl->GetInteger64i_v(GL_UNIFORM_BUFFER_BINDING, (GLuint)binding, &buffer);
    gl->GetInteger64i_v(GL_UNIFORM_BUFFER_START, (GLuint)binding, &start);
    start += ask(gl, program, index, GL_UNIFORM_OFFSET) +
             (GLint64)element * ask(gl, program, index, GL_UNIFORM_ARRAY_STRIDE);
    GLint scalar_bytes = type->scalar == GL_DOUBLE ? 8 : 4;
    GLint stride = ask(gl, program, index, GL_UNIFORM_MATRIX_STRIDE);
    bool is_by_rows = type->columns > 1 && ask(gl, program, index, GL_UNIFORM_IS_ROW_MAJOR);
    GLint column_step = is_by_rows ? scalar_bytes : stride;
    GLint row_step = is_by_rows ? stride : scalar_bytes;
    GLint size_bytes =
        (type->columns - 1) * column_step + (type->rows - 1) * row_step + scalar_bytes;
    char bytes[MEMBER_LIMIT_BYTES + sizeof(double)] = {0};
    if (!buffer || stride < 0 || size_bytes > MEMBER_LIMIT_BYTES ||
        !opengl_read_buffer(gl, (GLuint)buffer, start, size_bytes, bytes))
        return;
    for (GLint column = 0; column < type->columns; column++)
        for (GLint row = 0; row < type->rows; row++)
            variable->values[variable->count++] =
                scalar_at(type->scalar, &bytes[column * column_step + row * row_step]);
}
