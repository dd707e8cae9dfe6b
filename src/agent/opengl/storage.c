#include "agent/opengl/storage.h"

#include "base/macros.h"

#include <string.h>

#define LEVEL_LIMIT 20

static bool is_cube_face(GLenum target)
{
    return target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z;
}

// Targets, and the queries for what is bound to them.
// clang-format off
#define TEXTURE(name) {GL_TEXTURE_##name, GL_TEXTURE_BINDING_##name}
#define BOUND(name) {GL_##name, GL_##name##_BINDING}
static const GLenum textures[][2] = {
    TEXTURE(1D), TEXTURE(2D), TEXTURE(3D), TEXTURE(1D_ARRAY), TEXTURE(2D_ARRAY), TEXTURE(RECTANGLE),
    TEXTURE(CUBE_MAP), TEXTURE(CUBE_MAP_ARRAY), TEXTURE(2D_MULTISAMPLE),
    TEXTURE(2D_MULTISAMPLE_ARRAY),
};
static const GLenum buffers[][2] = {
    BOUND(ARRAY_BUFFER), BOUND(ELEMENT_ARRAY_BUFFER), BOUND(PIXEL_PACK_BUFFER),
    BOUND(PIXEL_UNPACK_BUFFER), BOUND(UNIFORM_BUFFER), BOUND(TEXTURE_BUFFER),
    BOUND(TRANSFORM_FEEDBACK_BUFFER), BOUND(COPY_READ_BUFFER), BOUND(COPY_WRITE_BUFFER),
    BOUND(DRAW_INDIRECT_BUFFER), BOUND(DISPATCH_INDIRECT_BUFFER), BOUND(ATOMIC_COUNTER_BUFFER),
    BOUND(SHADER_STORAGE_BUFFER), BOUND(QUERY_BUFFER), BOUND(PARAMETER_BUFFER),
};
// clang-format on

GLenum opengl_binding_query(GLenum target)
{
    for (size_t index = 0; index < LENGTH(textures); index++)
        if (textures[index][0] == (is_cube_face(target) ? GL_TEXTURE_CUBE_MAP : target))
            return textures[index][1];
    for (size_t index = 0; index < LENGTH(buffers); index++)
        if (buffers[index][0] == target)
            return buffers[index][1];
    return 0;
}

GLuint opengl_bound_name(const struct opengl_driver *gl, GLenum target)
{
    GLenum query =
        target == GL_RENDERBUFFER ? GL_RENDERBUFFER_BINDING : opengl_binding_query(target);
    return query ? (GLuint)opengl_driver_integer(gl, query) : 0;
}

bool opengl_is_texture_binding(GLenum query)
{
    for (size_t index = 0; index < LENGTH(textures); index++)
        if (textures[index][1] == query)
            return true;
    return false;
}

struct level {
    const struct opengl_driver *gl;
    GLenum target; // 0 to go by the name
    GLuint name;
    GLint number;
};

static GLint ask_level(const struct level *level, GLenum query)
{
    GLint value = 0;
    if (level->target)
        level->gl->GetTexLevelParameteriv(level->target, level->number, query, &value);
    else
        level->gl->GetTextureLevelParameteriv(level->name, level->number, query, &value);
    return value;
}

static int64_t texel_bytes(const struct level *level)
{
    const struct opengl_driver *gl = level->gl;
    int64_t bits = 0;
    for (GLenum query = GL_TEXTURE_RED_SIZE; query <= GL_TEXTURE_ALPHA_SIZE; query++)
        bits += ask_level(level, query);
    if (gl->has_old_functions)
        bits += ask_level(level, GL_TEXTURE_LUMINANCE_SIZE) +
                ask_level(level, GL_TEXTURE_INTENSITY_SIZE);
    bits += ask_level(level, GL_TEXTURE_DEPTH_SIZE);
    if (gl->version >= 30)
        bits +=
            ask_level(level, GL_TEXTURE_STENCIL_SIZE) + ask_level(level, GL_TEXTURE_SHARED_SIZE);
    return (bits + 7) / 8;
}

// Gives whether a smaller level may follow.
static bool add_level(struct opengl_storage *storage, const struct level *level)
{
    GLenum target = storage->target;
    GLint width = ask_level(level, GL_TEXTURE_WIDTH);
    if (!width)
        return false;
    GLint height = ask_level(level, GL_TEXTURE_HEIGHT);
    GLint depth = ask_level(level, GL_TEXTURE_DEPTH);
    bool has_samples =
        target == GL_TEXTURE_2D_MULTISAMPLE || target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY;
    if (!storage->level_count++)
        *storage = (struct opengl_storage){storage->name,
                                           target,
                                           ask_level(level, GL_TEXTURE_INTERNAL_FORMAT),
                                           width,
                                           height,
                                           depth,
                                           1,
                                           has_samples ? ask_level(level, GL_TEXTURE_SAMPLES) : 0};
    int64_t bytes = !ask_level(level, GL_TEXTURE_COMPRESSED)
                        ? texel_bytes(level) * width * height * depth * GREATER(storage->samples, 1)
                    : level->gl->is_embedded ? 0
                                             : ask_level(level, GL_TEXTURE_COMPRESSED_IMAGE_SIZE);
    storage->size_bytes =
        !bytes || storage->size_bytes < 0
            ? INT64_MIN
            : storage->size_bytes + bytes * (target == GL_TEXTURE_CUBE_MAP ? 6 : 1);
    return !has_samples && target != GL_TEXTURE_RECTANGLE &&
           (width > 1 || (height > 1 && target != GL_TEXTURE_1D_ARRAY) ||
            (depth > 1 && target == GL_TEXTURE_3D));
}

struct opengl_storage opengl_texture_storage(const struct opengl_driver *gl, GLenum target,
                                             GLuint name)
{
    struct opengl_storage storage = {name, is_cube_face(target) ? GL_TEXTURE_CUBE_MAP : target,
                                     .size_bytes = INT64_MIN};
    if (target)
        storage.name = opengl_bound_name(gl, target);
    else if (opengl_driver_is_at_least(gl, 45, NEVER_IN_ES) && gl->IsTexture(name))
        gl->GetTextureParameteriv(name, GL_TEXTURE_TARGET, (GLint *)&storage.target);
    if (!storage.name || !storage.target || !opengl_driver_is_at_least(gl, 14, 31))
        return storage;
    struct level level = {
        gl, target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X : target, name};
    while (level.number < LEVEL_LIMIT && add_level(&storage, &level))
        level.number++;
    return storage;
}

static GLint ask_renderbuffer(const struct opengl_driver *gl, const struct opengl_storage *storage,
                              GLenum query)
{
    GLint value = 0;
    if (storage->target)
        gl->GetRenderbufferParameteriv(storage->target, query, &value);
    else
        gl->GetNamedRenderbufferParameteriv(storage->name, query, &value);
    return value;
}

struct opengl_storage opengl_renderbuffer_storage(const struct opengl_driver *gl, GLenum target,
                                                  GLuint name)
{
    struct opengl_storage storage = {name, target, .depth = 1, .size_bytes = INT64_MIN};
    if (target)
        storage.name = (GLuint)opengl_driver_integer(gl, GL_RENDERBUFFER_BINDING);
    if (!storage.name ||
        (target ? target != GL_RENDERBUFFER : !opengl_driver_is_at_least(gl, 45, NEVER_IN_ES)))
        return storage;
    storage.format = ask_renderbuffer(gl, &storage, GL_RENDERBUFFER_INTERNAL_FORMAT);
    storage.width = ask_renderbuffer(gl, &storage, GL_RENDERBUFFER_WIDTH);
    storage.height = ask_renderbuffer(gl, &storage, GL_RENDERBUFFER_HEIGHT);
    if (gl->version >= 30)
        storage.samples = ask_renderbuffer(gl, &storage, GL_RENDERBUFFER_SAMPLES);
    int64_t bits = 0;
    for (GLenum query = GL_RENDERBUFFER_RED_SIZE; query <= GL_RENDERBUFFER_STENCIL_SIZE; query++)
        bits += ask_renderbuffer(gl, &storage, query);
    storage.size_bytes =
        (bits + 7) / 8 * storage.width * storage.height * GREATER(storage.samples, 1);
    storage.level_count = 1;
    return storage;
}

bool opengl_read_buffer(const struct opengl_driver *gl, GLuint name, int64_t offset_bytes,
                        int64_t size_bytes, void *out)
{
    if (!opengl_driver_is_at_least(gl, 15, 30))
        return false;
    GLuint bound = (GLuint)opengl_driver_integer(gl, GL_ARRAY_BUFFER_BINDING);
    gl->GetError();
    gl->BindBuffer(GL_ARRAY_BUFFER, name);
    const void *mapped = NULL;
    if (gl->is_embedded)
        mapped = gl->MapBufferRange(GL_ARRAY_BUFFER, offset_bytes, size_bytes, GL_MAP_READ_BIT);
    else
        gl->GetBufferSubData(GL_ARRAY_BUFFER, offset_bytes, size_bytes, out);
    if (mapped) {
        memcpy(out, mapped, (size_t)size_bytes);
        gl->UnmapBuffer(GL_ARRAY_BUFFER);
    }
    gl->BindBuffer(GL_ARRAY_BUFFER, bound);
    return gl->GetError() == GL_NO_ERROR;
}
