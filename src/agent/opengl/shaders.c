// Shaders' sources, and which shaders a program was linked from.
#include "agent/manners.h"
#include "agent/opengl/objects.h"

#include <inttypes.h>

#define SOURCE_LIMIT_BYTES (16 << 20)
#define ATTACHED_LIMIT 32

// Of the call's first argument, or of its result.
static bool find_own(const struct opengl_call *call, uint64_t name, struct opengl_object *object)
{
    enum object_kind kind = call->plan->function.object_kind;
    return opengl_may_ask(call->context) && call->context->gl.version >= 20 && link_is_live() &&
           opengl_object_find(call->context, kind, (GLuint)name, object) && object->kind == kind;
}

static void write_source(struct thread *thread, uint64_t number, GLint type, const char *source)
{
    char digits[16];
    snprintf(digits, sizeof digits, "%d", type);
    opengl_write_property(thread, OBJECT_SHADER, number, "type", text_of(digits));
    if (source)
        opengl_write_property(thread, OBJECT_SHADER, number, "source", text_of(source));
}

static void write_links(struct thread *thread, uint64_t number, const GLuint *names, GLsizei count)
{
    char text[(2 + ATTACHED_LIMIT) * 12];
    snprintf(text, sizeof text, "%" PRIu64, opengl_object_count(OBJECT_SHADER));
    for (GLsizei index = 0; index < count; index++)
        snprintf(text + strlen(text), 12, " %u", names[index]);
    opengl_write_property(thread, OBJECT_GL_PROGRAM, number, "linked", text_of(text));
}

static void note_source(struct opengl_call *call)
{
    const struct opengl_driver *gl = &call->context->gl;
    struct opengl_object shader;
    if (!find_own(call, opengl_argument(call, 0), &shader))
        return;
    GLint type = 0;
    GLint size = 0;
    gl->GetShaderiv(shader.name, GL_SHADER_TYPE, &type);
    gl->GetShaderiv(shader.name, GL_SHADER_SOURCE_LENGTH, &size);
    AUTO_FREE char *source = size > 0 && size < SOURCE_LIMIT_BYTES ? calloc(1, size) : NULL;
    if (source)
        gl->GetShaderSource(shader.name, size, NULL, source);
    write_source(call->thread, shader.number, type, source);
}

// Before it: asking afterwards would wait for a driver that compiles in the background.
const struct opengl_duty_steps opengl_compile_duty = {.before = note_source};

// A program keeps its code when its shaders are detached and deleted, as most are at once.
static void note_shaders(struct opengl_call *call)
{
    struct opengl_object program;
    if (!find_own(call, opengl_argument(call, 0), &program))
        return;
    GLuint names[ATTACHED_LIMIT];
    GLsizei count = 0;
    call->context->gl.GetAttachedShaders(program.name, LENGTH(names), &count, names);
    write_links(call->thread, program.number, names, count);
}

const struct opengl_duty_steps opengl_link_duty = {.before = note_shaders};

// The shader never has a name, and takes the program's. The driver has read the texts by now.
void opengl_note_whole_program(const struct opengl_call *call)
{
    struct opengl_object program;
    if (!find_own(call, call->result.word, &program))
        return;
    bool has_list = call->plan->signature.count == 3;
    const char *only = (const char *)opengl_argument(call, 1);
    const char *const *texts = has_list ? (void *)opengl_argument(call, 2) : &only;
    AUTO_FREE char *source = NULL;
    size_t size;
    FILE *stream = open_memstream(&source, &size);
    if (!stream)
        return;
    for (GLsizei index = 0; index < (has_list ? (GLsizei)opengl_argument(call, 1) : 1); index++)
        fputs(texts && texts[index] ? texts[index] : "", stream);
    fclose(stream);
    uint64_t number = opengl_object_announce(call, OBJECT_SHADER, program.name);
    write_source(call->thread, number, (GLint)opengl_argument(call, 0),
                 size < SOURCE_LIMIT_BYTES ? source : NULL);
    opengl_object_release(call, OBJECT_SHADER, number);
    write_links(call->thread, program.number, &program.name, 1);
}
