#include "agent/opengl/contents.h"

#include "agent/opengl/objects.h"
#include "agent/opengl/stops.h"
#include "protocol/channel.h"

#include <sys/mman.h>

#define SIZE_LIMIT_BYTES (INT64_C(4) << 30)
#define LISTING_REMEDY "`info objects` lists them"

static bool make_room(struct opengl_reading *reading, int64_t size_bytes)
{
    if (size_bytes <= 0 || size_bytes > SIZE_LIMIT_BYTES)
        return fail(reading->error,
                    size_bytes ? "it is larger than 4 GiB" : "it has no storage yet");
    reading->contents.size_bytes = (uint64_t)size_bytes;
    reading->fd =
        shared_memory_create("hetscope-contents", (size_t)GREATER(size_bytes, PAGE_BYTES));
    reading->memory = reading->fd < 0 ? NULL : shared_memory_map(reading->fd, NULL, &(size_t){0});
    return reading->memory || fail(reading->error, "cannot make shared memory for it: %m");
}

bool opengl_reading_prepare(struct opengl_reading *reading, GLenum format, GLenum component,
                            GLint bits, const GLint size[3])
{
    struct opengl_contents *contents = &reading->contents;
    bool is_colour = format != GL_DEPTH_COMPONENT && format != GL_STENCIL_INDEX;
    contents->texel = component == GL_INT            ? OPENGL_TEXEL_INT
                      : component == GL_UNSIGNED_INT ? OPENGL_TEXEL_UINT
                      : component == GL_UNSIGNED_NORMALIZED && is_colour && bits <= 8
                          ? OPENGL_TEXEL_UNORM8
                          : OPENGL_TEXEL_FLOAT;
    // OpenGL ES reads all of a colour or nothing, and what is normalized only as bytes.
    if (reading->gl->is_embedded && component == GL_UNSIGNED_NORMALIZED && is_colour)
        contents->texel = OPENGL_TEXEL_UNORM8;
    format = reading->gl->is_embedded && is_colour ? GL_RGBA : format;
    contents->channel_count = format == GL_RGBA ? 4 : format == GL_RG ? 2 : 1;
    reading->format = contents->texel < OPENGL_TEXEL_INT || !is_colour ? format
                      : format == GL_RGBA                              ? GL_RGBA_INTEGER
                      : format == GL_RG                                ? GL_RG_INTEGER
                                                                       : GL_RED_INTEGER;
    reading->type =
        (const GLenum[]){0, GL_UNSIGNED_BYTE, GL_FLOAT, GL_INT, GL_UNSIGNED_INT}[contents->texel];
    for (size_t axis = 0; axis < 3; axis++)
        contents->size[axis] = (uint64_t)size[axis];
    reading->layer_bytes = (contents->texel == OPENGL_TEXEL_UNORM8 ? 1 : 4) *
                           contents->channel_count * contents->size[0] * contents->size[1];
    return make_room(reading, (int64_t)reading->layer_bytes * size[2]);
}

static GLenum first_face(GLenum target)
{
    return target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X : target;
}

static GLint ask_level(const struct opengl_driver *gl, GLenum target, GLint level, GLenum query)
{
    GLint value = 0;
    gl->GetTexLevelParameteriv(first_face(target), level, query, &value);
    return value;
}

// Gives the one that was bound.
static GLuint bind_texture(const struct opengl_driver *gl, GLenum target, GLuint name)
{
    GLuint bound = (GLuint)opengl_driver_integer(gl, opengl_binding_query(target));
    gl->BindTexture(target, name);
    return bound;
}

bool opengl_reading_describe_texture(struct opengl_reading *reading, GLuint name, GLint level,
                                     struct opengl_storage *storage, GLint size[3])
{
    const struct opengl_driver *gl = reading->gl;
    struct opengl_object object;
    // Binding a name that is no texture would make one.
    if (!opengl_object_find(reading->context, OBJECT_TEXTURE, name, &object) ||
        !gl->IsTexture(name))
        return fail_with_remedy(reading->error, LISTING_REMEDY,
                                "the current context has no texture %u with storage", name);
    GLenum target = object.target ?: opengl_texture_storage(gl, 0, name).target;
    if (!opengl_binding_query(target) || target == GL_TEXTURE_BUFFER)
        return fail(reading->error, "texture %u has no storage of its own", name);
    if (!opengl_driver_is_at_least(gl, 14, 31))
        return fail(reading->error, "OpenGL ES tells a texture's size only from version 3.1");
    GLuint bound = bind_texture(gl, target, name);
    *storage = opengl_texture_storage(gl, target, 0);
    size[0] = ask_level(gl, target, level, GL_TEXTURE_WIDTH);
    size[1] = ask_level(gl, target, level, GL_TEXTURE_HEIGHT);
    size[2] = target == GL_TEXTURE_CUBE_MAP ? 6 : ask_level(gl, target, level, GL_TEXTURE_DEPTH);
    gl->BindTexture(target, bound);
    return size[0] || fail(reading->error, "texture %u has no level %d: it has %d, from 0", name,
                           level, storage->level_count);
}

// Of the bound texture.
static bool get_texels(struct opengl_reading *reading, GLenum target, GLint level,
                       const GLint size[3])
{
    const struct opengl_driver *gl = reading->gl;
#define ASK(what) ask_level(gl, target, level, GL_TEXTURE_##what)
    GLenum format = ASK(DEPTH_SIZE)                     ? GL_DEPTH_COMPONENT
                    : ASK(STENCIL_SIZE)                 ? GL_STENCIL_INDEX
                    : ASK(BLUE_SIZE) || ASK(ALPHA_SIZE) ? GL_RGBA
                    : ASK(GREEN_SIZE)                   ? GL_RG
                                                        : GL_RED;
    GLenum component = format == GL_STENCIL_INDEX ? GL_UNSIGNED_INT
                                                  : (GLenum)ASK(RED_TYPE) ?: GL_UNSIGNED_NORMALIZED;
    GLint bits = GREATER(GREATER(ASK(RED_SIZE), ASK(ALPHA_SIZE)), ASK(LUMINANCE_SIZE));
    if (!opengl_reading_prepare(reading, format, component, bits, size))
        return false;
    gl->GetError(); // not every context has every one of those queries
    for (GLenum face = 0; face < (target == GL_TEXTURE_CUBE_MAP ? 6U : 1U); face++)
        gl->GetTexImage(first_face(target) + face, level, reading->format, reading->type,
                        reading->memory + face * reading->layer_bytes);
    return true;
}

static bool read_texture(struct opengl_reading *reading)
{
    GLint level = (GLint)reading->request.level;
    struct opengl_storage storage;
    GLint size[3];
    if (!opengl_reading_describe_texture(reading, (GLuint)reading->request.name, level, &storage,
                                         size))
        return false;
    if (reading->gl->is_embedded || storage.samples)
        return opengl_read_by_attaching(reading, &storage, size);
    GLuint bound = bind_texture(reading->gl, storage.target, storage.name);
    bool succeeded = get_texels(reading, storage.target, level, size);
    reading->gl->BindTexture(storage.target, bound);
    return succeeded;
}

static bool read_buffer(struct opengl_reading *reading)
{
    const struct opengl_driver *gl = reading->gl;
    GLuint name = (GLuint)reading->request.name;
    struct opengl_object object;
    if (!opengl_object_find(reading->context, OBJECT_GL_BUFFER, name, &object) ||
        !gl->IsBuffer(name))
        return fail_with_remedy(reading->error, LISTING_REMEDY,
                                "the current context has no buffer %u with storage", name);
    return make_room(reading, GREATER(object.size_bytes, 0)) &&
           (opengl_read_buffer(gl, name, 0, object.size_bytes, reading->memory) ||
            fail(reading->error, "the driver refused to read it: the program may have it mapped, "
                                 "and OpenGL ES needs version 3.0"));
}

static bool read_any(struct opengl_reading *reading)
{
    uint64_t kind = reading->request.kind;
    reading->gl->GetError();
    if (!(kind == OBJECT_TEXTURE        ? read_texture
          : kind == OBJECT_GL_BUFFER    ? read_buffer
          : kind == OBJECT_RENDERBUFFER ? opengl_read_renderbuffer
                                        : opengl_read_framebuffer)(reading))
        return false;
    GLenum error = reading->gl->GetError();
    return !error || fail(reading->error, "the driver refused to read it, with error %#x", error);
}

// The program's settings would lay the rows out otherwise, or send them to a buffer.
static int read_contents(const struct opengl_context *context, const struct stop_request *request,
                         struct stop_reply *reply)
{
    static const GLenum settings[] = {
        GL_PACK_ALIGNMENT,    GL_PACK_ROW_LENGTH,  GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS,
        GL_PACK_IMAGE_HEIGHT, GL_PACK_SKIP_IMAGES, GL_PACK_SWAP_BYTES};
    const struct opengl_driver *gl = &context->gl;
    AUTO_FREE struct error *error = calloc(1, sizeof *error);
    if (!error)
        return stop_refuse(reply, "the program is out of memory", "");
    struct opengl_reading reading = {context, gl, .contents = {context->number}, .fd = -1,
                                     .error = error};
    memcpy(&reading.request, request->words, sizeof reading.request);
    GLint saved[LENGTH(settings)];
    for (size_t index = 0; index < LENGTH(settings); index++) {
        saved[index] = opengl_driver_integer(gl, settings[index]);
        gl->PixelStorei(settings[index], settings[index] == GL_PACK_ALIGNMENT);
    }
    GLuint pack_buffer = (GLuint)opengl_driver_integer(gl, GL_PIXEL_PACK_BUFFER_BINDING);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    bool succeeded = read_any(&reading);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, pack_buffer);
    for (size_t index = 0; index < LENGTH(settings); index++)
        gl->PixelStorei(settings[index], saved[index]);
    if (reading.memory)
        munmap(reading.memory, reading.contents.size_bytes);
    memcpy(reply->words, &reading.contents, sizeof reading.contents);
    if (succeeded)
        return reading.fd;
    cleanup_descriptor(&reading.fd);
    return stop_refuse(reply, error->message, error->remedy);
}

int opengl_serve_contents(UNUSED struct stop *stop, const struct stop_request *request,
                          struct stop_reply *reply)
{
    return opengl_inspect(read_contents, request, reply);
}
