// Reads what can be drawn to: the window, a framebuffer object's attachments, and renderbuffers.
#include "agent/opengl/contents.h"

#include "agent/opengl/context.h"
#include "agent/opengl/libraries.h"

#include <EGL/egl.h>
#include <GL/glx.h>

#define EXPORTED_CALL(name, ...) ((__typeof__(name) *)opengl_exported(#name))(__VA_ARGS__)

// The program's bindings, while we use them.
struct bindings {
    const struct opengl_driver *gl;
    GLuint read, draw, renderbuffer;
};

static struct bindings bindings_save(const struct opengl_driver *gl)
{
    return (struct bindings){gl, (GLuint)opengl_driver_integer(gl, GL_READ_FRAMEBUFFER_BINDING),
                             (GLuint)opengl_driver_integer(gl, GL_DRAW_FRAMEBUFFER_BINDING),
                             (GLuint)opengl_driver_integer(gl, GL_RENDERBUFFER_BINDING)};
}

static void bindings_restore(const struct bindings *saved)
{
    if (saved->gl->version < 30)
        return;
    saved->gl->BindFramebuffer(GL_READ_FRAMEBUFFER, saved->read);
    saved->gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, saved->draw);
    saved->gl->BindRenderbuffer(GL_RENDERBUFFER, saved->renderbuffer);
}

#define KEEP_BINDINGS(gl)                                                                          \
    AUTO(bindings_restore) UNUSED const struct bindings saved = bindings_save(gl)

static GLint ask_attachment(const struct opengl_driver *gl, GLenum attachment, GLenum query)
{
    GLint value = 0;
    gl->GetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, attachment, query, &value);
    return value;
}

#define ASK(attachment, what) ask_attachment(gl, attachment, GL_FRAMEBUFFER_ATTACHMENT_##what)

static GLenum format_of(GLenum attachment)
{
    return attachment == GL_DEPTH_ATTACHMENT     ? GL_DEPTH_COMPONENT
           : attachment == GL_STENCIL_ATTACHMENT ? GL_STENCIL_INDEX
                                                 : GL_RGBA;
}

static bool prepare_for(struct opengl_reading *reading, GLenum attachment, const GLint size[3])
{
    const struct opengl_driver *gl = reading->gl;
    GLenum format = format_of(attachment);
    if (format == GL_RGBA && !ASK(attachment, BLUE_SIZE))
        format = ASK(attachment, GREEN_SIZE) ? GL_RG : GL_RED;
    return opengl_reading_prepare(
        reading, format,
        format == GL_STENCIL_INDEX ? GL_UNSIGNED_INT : (GLenum)ASK(attachment, COMPONENT_TYPE),
        ASK(attachment, RED_SIZE), size);
}

static void read_pixels(const struct opengl_reading *reading, size_t layer)
{
    const uint64_t *size = reading->contents.size;
    reading->gl->ReadPixels(0, 0, (GLsizei)size[0], (GLsizei)size[1], reading->format,
                            reading->type, reading->memory + layer * reading->layer_bytes);
}

// Samples cannot be read, so they are first resolved into a renderbuffer of ours.
static void resolve_and_read(const struct opengl_reading *reading, GLenum attachment,
                             const struct opengl_storage *storage, size_t layer)
{
    const struct opengl_driver *gl = reading->gl;
    KEEP_BINDINGS(gl);
    GLint width = (GLint)reading->contents.size[0];
    GLint height = (GLint)reading->contents.size[1];
    bool is_colour = format_of(attachment) == GL_RGBA;
    GLuint framebuffer;
    GLuint renderbuffer;
    gl->GenFramebuffers(1, &framebuffer);
    gl->GenRenderbuffers(1, &renderbuffer);
    gl->BindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    gl->RenderbufferStorage(GL_RENDERBUFFER, (GLenum)storage->format, width, height);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    gl->FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, is_colour ? GL_COLOR_ATTACHMENT0 : attachment,
                                GL_RENDERBUFFER, renderbuffer);
    bool is_scissored = gl->IsEnabled(GL_SCISSOR_TEST);
    if (is_scissored)
        gl->Disable(GL_SCISSOR_TEST);
    gl->BlitFramebuffer(0, 0, width, height, 0, 0, width, height,
                        is_colour                           ? GL_COLOR_BUFFER_BIT
                        : attachment == GL_DEPTH_ATTACHMENT ? GL_DEPTH_BUFFER_BIT
                                                            : GL_STENCIL_BUFFER_BIT,
                        GL_NEAREST);
    if (is_scissored)
        gl->Enable(GL_SCISSOR_TEST);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    read_pixels(reading, layer);
    gl->DeleteFramebuffers(1, &framebuffer);
    gl->DeleteRenderbuffers(1, &renderbuffer);
}

// Of the framebuffer object that is bound for reading.
static void read_layer(const struct opengl_reading *reading, GLenum attachment,
                       const struct opengl_storage *storage, size_t layer)
{
    const struct opengl_driver *gl = reading->gl;
    GLenum chosen = (GLenum)opengl_driver_integer(gl, GL_READ_BUFFER);
    gl->ReadBuffer(format_of(attachment) == GL_RGBA ? attachment : GL_NONE);
    if (storage->samples)
        resolve_and_read(reading, attachment, storage, layer);
    else
        read_pixels(reading, layer);
    gl->ReadBuffer(chosen);
}

static void attach(const struct opengl_reading *reading, GLenum attachment,
                   const struct opengl_storage *storage, GLint layer)
{
    const struct opengl_driver *gl = reading->gl;
    GLenum target = storage->target;
    GLint level = (GLint)reading->request.level;
    if (target == GL_RENDERBUFFER)
        gl->FramebufferRenderbuffer(GL_READ_FRAMEBUFFER, attachment, target, storage->name);
    else if (target == GL_TEXTURE_2D || target == GL_TEXTURE_2D_MULTISAMPLE)
        gl->FramebufferTexture2D(GL_READ_FRAMEBUFFER, attachment, target, storage->name, level);
    else if (target == GL_TEXTURE_CUBE_MAP)
        gl->FramebufferTexture2D(GL_READ_FRAMEBUFFER, attachment,
                                 GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLenum)layer, storage->name,
                                 level);
    else
        gl->FramebufferTextureLayer(GL_READ_FRAMEBUFFER, attachment, storage->name, level, layer);
}

static GLenum attachment_for(GLint format)
{
    switch (format) {
    case GL_DEPTH_COMPONENT:
    case GL_DEPTH_COMPONENT16 ... GL_DEPTH_COMPONENT32:
    case GL_DEPTH_COMPONENT32F ... GL_DEPTH32F_STENCIL8:
    case GL_DEPTH_STENCIL:
    case GL_DEPTH24_STENCIL8:
        return GL_DEPTH_ATTACHMENT;
    case GL_STENCIL_INDEX8:
        return GL_STENCIL_ATTACHMENT;
    default:
        return GL_COLOR_ATTACHMENT0;
    }
}

static bool has_framebuffer_objects(const struct opengl_reading *reading)
{
    return reading->gl->version >= 30 ||
           fail(reading->error, "reading it needs version 3.0 of OpenGL or OpenGL ES");
}

bool opengl_read_by_attaching(struct opengl_reading *reading, const struct opengl_storage *storage,
                              const GLint size[3])
{
    const struct opengl_driver *gl = reading->gl;
    if (!has_framebuffer_objects(reading))
        return false;
    KEEP_BINDINGS(gl);
    GLenum attachment = attachment_for(storage->format);
    GLuint framebuffer;
    gl->GenFramebuffers(1, &framebuffer);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    attach(reading, attachment, storage, 0);
    bool succeeded = prepare_for(reading, attachment, size);
    for (GLint layer = 0; succeeded && layer < size[2]; layer++) {
        attach(reading, attachment, storage, layer);
        read_layer(reading, attachment, storage, (size_t)layer);
    }
    gl->DeleteFramebuffers(1, &framebuffer);
    return succeeded;
}

static bool describe_renderbuffer(struct opengl_reading *reading, GLuint name,
                                  struct opengl_storage *storage, GLint size[3])
{
    if (!reading->gl->IsRenderbuffer(name))
        return fail_with_remedy(reading->error, "`info objects` lists them",
                                "the current context has no renderbuffer %u with storage", name);
    KEEP_BINDINGS(reading->gl);
    reading->gl->BindRenderbuffer(GL_RENDERBUFFER, name);
    *storage = opengl_renderbuffer_storage(reading->gl, GL_RENDERBUFFER, 0);
    memcpy(size, (const GLint[]){storage->width, storage->height, 1}, 3 * sizeof *size);
    return true;
}

bool opengl_read_renderbuffer(struct opengl_reading *reading)
{
    struct opengl_storage storage;
    GLint size[3];
    return has_framebuffer_objects(reading) &&
           describe_renderbuffer(reading, (GLuint)reading->request.name, &storage, size) &&
           opengl_read_by_attaching(reading, &storage, size);
}

static bool read_attachment(struct opengl_reading *reading)
{
    const struct opengl_driver *gl = reading->gl;
    GLenum attachment = (GLenum)reading->request.attachment
                            ?: ASK(GL_COLOR_ATTACHMENT0, OBJECT_TYPE) ? GL_COLOR_ATTACHMENT0
                                                                      : GL_DEPTH_ATTACHMENT;
    GLint type = ASK(attachment, OBJECT_TYPE);
    if (type != GL_TEXTURE && type != GL_RENDERBUFFER)
        return fail(reading->error, "nothing is attached there");
    GLuint name = (GLuint)ASK(attachment, OBJECT_NAME);
    struct opengl_storage storage;
    GLint size[3];
    if (!(type == GL_TEXTURE ? opengl_reading_describe_texture(
                                   reading, name, ASK(attachment, TEXTURE_LEVEL), &storage, size)
                             : describe_renderbuffer(reading, name, &storage, size)))
        return false;
    size[2] = 1;
    if (!prepare_for(reading, attachment, size))
        return false;
    read_layer(reading, attachment, &storage, 0);
    return true;
}

static void find_window_size(const struct opengl_context *context, GLint size[3])
{
    for (int axis = 0; axis < 2; axis++) {
        if (context->is_egl)
            EXPORTED_CALL(eglQuerySurface, EXPORTED_CALL(eglGetCurrentDisplay),
                          EXPORTED_CALL(eglGetCurrentSurface, EGL_READ),
                          axis ? EGL_HEIGHT : EGL_WIDTH, &size[axis]);
        else
            EXPORTED_CALL(glXQueryDrawable, EXPORTED_CALL(glXGetCurrentDisplay),
                          EXPORTED_CALL(glXGetCurrentReadDrawable), axis ? GLX_HEIGHT : GLX_WIDTH,
                          (unsigned *)&size[axis]);
    }
}

static bool has_window(const struct opengl_context *context)
{
    return context->is_egl ? EXPORTED_CALL(eglGetCurrentSurface, EGL_READ) != EGL_NO_SURFACE
                           : EXPORTED_CALL(glXGetCurrentReadDrawable) != None;
}

static bool read_window(struct opengl_reading *reading)
{
    const struct opengl_driver *gl = reading->gl;
    if (!has_window(reading->context))
        return fail_with_remedy(reading->error, "name one of its framebuffer objects",
                                "the context has no window or surface");
    GLint size[3] = {0, 0, 1};
    find_window_size(reading->context, size);
    GLenum format = format_of((GLenum)reading->request.attachment);
    if (!opengl_reading_prepare(
            reading, format, format == GL_STENCIL_INDEX ? GL_UNSIGNED_INT : GL_UNSIGNED_NORMALIZED,
            8, size))
        return false;
    if (gl->is_embedded) {
        read_pixels(reading, 0);
        return true;
    }
    GLenum chosen = (GLenum)opengl_driver_integer(gl, GL_READ_BUFFER);
    gl->ReadBuffer((GLenum)opengl_driver_integer(gl, GL_DRAW_BUFFER));
    read_pixels(reading, 0);
    gl->ReadBuffer(chosen);
    return true;
}

bool opengl_read_framebuffer(struct opengl_reading *reading)
{
    const struct opengl_driver *gl = reading->gl;
    KEEP_BINDINGS(gl);
    gl->GetError(); // old versions lack some of those bindings
    GLuint name = reading->request.name == OPENGL_DRAW_FRAMEBUFFER ? saved.draw
                                                                   : (GLuint)reading->request.name;
    if (gl->version < 30 && !name && !saved.draw)
        return read_window(reading);
    if (!has_framebuffer_objects(reading))
        return false;
    if (name && !gl->IsFramebuffer(name))
        return fail_with_remedy(reading->error, "`info objects` lists them",
                                "the current context has no framebuffer %u", name);
    gl->BindFramebuffer(GL_FRAMEBUFFER, name);
    return name ? read_attachment(reading) : read_window(reading);
}
