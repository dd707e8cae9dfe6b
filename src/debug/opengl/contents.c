// Names such as Texture#3/2 and framebuffer/depth, and their contents as an image or a buffer.
#include "debug/opengl/opengl.h"

#include "api/opencl.h"
#include "api/opengl.h"
#include "debug/session.h"

#include <sys/mman.h>

#define COLOUR_ATTACHMENT_COUNT 32

// By the name itself where that will do: a program's last call may not be in the capture yet.
static bool parse_object(struct debugger *debugger, const char *name,
                         struct opengl_contents_request *request)
{
    *request = (struct opengl_contents_request){OBJECT_FRAMEBUFFER, OPENGL_DRAW_FRAMEBUFFER};
    if (strcasecmp(name, "framebuffer") == 0)
        return true;
    for (request->kind = OBJECT_TEXTURE; request->kind <= OBJECT_FRAMEBUFFER; request->kind++) {
        const char *prefix = object_kind_name((int64_t)request->kind);
        size_t length = strlen(prefix);
        char *end;
        if (!opengl_kind_has_contents(request->kind) || strncasecmp(name, prefix, length) != 0 ||
            name[length] != '#')
            continue;
        request->name = strtoll(name + length + 1, &end, 10);
        return !*end && end > name + length + 1 && request->name >= 0 &&
               request->name <= UINT32_MAX;
    }
    const struct object *object = strchr(name, '#') ? NULL : opengl_find_object(debugger, name);
    if (object)
        *request = (struct opengl_contents_request){object->kind, object->flags};
    return object && opengl_kind_has_contents(object->kind);
}

static char *copy_without_part(const char *name)
{
    return memory_format("%.*s", (int)strcspn(name, "/"), name);
}

bool opengl_has_contents(struct debugger *debugger, const char *name)
{
    AUTO_FREE char *object = copy_without_part(name);
    return parse_object(debugger, object, &(struct opengl_contents_request){0});
}

static bool parse_part(const char *part, struct opengl_contents_request *request,
                       struct error *error)
{
    char *end;
    if (request->kind == OBJECT_TEXTURE) {
        request->level = strtoll(part, &end, 10);
        return (*part && !*end && request->level >= 0 && request->level < 32) ||
               fail(error, "a texture's level is a number from 0, as in Texture#3/2, not '%s'",
                    part);
    }
    if (request->kind != OBJECT_FRAMEBUFFER)
        return fail(error, "only textures and framebuffers have parts");
    request->attachment = !strcasecmp(part, "depth")     ? GL_DEPTH_ATTACHMENT
                          : !strcasecmp(part, "stencil") ? GL_STENCIL_ATTACHMENT
                                                         : 0;
    if (!strncasecmp(part, "color", strlen("color"))) {
        unsigned long number = strtoul(part + strlen("color"), &end, 10);
        request->attachment =
            !*end && number < COLOUR_ATTACHMENT_COUNT ? GL_COLOR_ATTACHMENT0 + number : 0;
    }
    return request->attachment ||
           fail(error, "a framebuffer's parts are color0, color1..., depth and stencil, not '%s'",
                part);
}

// The program may have scribbled on the reply.
static bool describe(const struct opengl_contents *contents, size_t available_bytes,
                     struct snapshot_argument *argument)
{
    static const int64_t types[] = {0, CL_UNORM_INT8, CL_FLOAT, CL_SIGNED_INT32, CL_UNSIGNED_INT32};
    *argument =
        (struct snapshot_argument){.kind = SNAPSHOT_BUFFER, .size_bytes = contents->size_bytes};
    if (contents->size_bytes > available_bytes || contents->texel >= LENGTH(types) ||
        contents->channel_count > 4)
        return false;
    if (contents->texel == OPENGL_TEXEL_NONE)
        return true;
    argument->kind = SNAPSHOT_IMAGE;
    struct snapshot_image *image = &argument->image;
    int64_t bytes =
        (int64_t)contents->channel_count * (contents->texel == OPENGL_TEXEL_UNORM8 ? 1 : 4);
    *image = (struct snapshot_image){contents->size[2] > 1 ? CL_MEM_OBJECT_IMAGE3D
                                                           : CL_MEM_OBJECT_IMAGE2D,
                                     contents->channel_count == 4   ? CL_RGBA
                                     : contents->channel_count == 2 ? CL_RG
                                                                    : CL_R,
                                     types[contents->texel], bytes};
    for (size_t axis = 0; axis < 3; axis++) {
        image->size[axis] = (int64_t)contents->size[axis];
        image->pitch_bytes[axis] = bytes;
        if (image->size[axis] <= 0 || __builtin_mul_overflow(bytes, image->size[axis], &bytes))
            return false;
    }
    return bytes && (uint64_t)bytes == contents->size_bytes;
}

static bool fetch(struct debugger *debugger, const struct opengl_contents_request *request,
                  struct error *error)
{
    struct opengl_session *session = &debugger->opengl;
    struct stop_reply reply;
    struct bytes memory;
    struct opengl_contents contents;
    struct snapshot_argument argument;
    if (!opengl_ask(debugger, NULL, ASK_GL_CONTENTS, request, sizeof *request, &reply, &memory,
                    error))
        return false;
    memcpy(&contents, reply.words, sizeof contents);
    if (!describe(&contents, memory.size, &argument)) {
        munmap((void *)memory.data, memory.size);
        return fail(error, "the program's answer makes no sense");
    }
    if (session->bytes)
        munmap(session->bytes, session->size_bytes);
    session->request = *request;
    session->argument = argument;
    session->bytes = (void *)memory.data;
    session->size_bytes = memory.size;
    return true;
}

bool opengl_read_contents(struct debugger *debugger, const char *name,
                          const struct snapshot_argument **argument, const uint8_t **bytes,
                          struct error *error)
{
    struct opengl_session *session = &debugger->opengl;
    struct opengl_contents_request request;
    AUTO_FREE char *object = copy_without_part(name);
    const char *part = strchr(name, '/');
    if (!parse_object(debugger, object, &request))
        return fail_with_remedy(error, "`info objects` lists them", "there is no object %s",
                                object);
    if (part && !parse_part(part + 1, &request, error))
        return false;
    if ((!session->bytes || memcmp(&session->request, &request, sizeof request) != 0) &&
        !fetch(debugger, &request, error))
        return false;
    *argument = &session->argument;
    *bytes = session->bytes;
    return true;
}
