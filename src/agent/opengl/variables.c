// The current context's state variables, and a program's uniforms.
#include "agent/opengl/stops.h"

#include "agent/manners.h"
#include "agent/opengl/storage.h"
#include "agent/opengl/uniform_blocks.h"
#include "protocol/channel.h"

#include <math.h>

#define VALUE_LIMIT 16
#define UNIT_LIMIT 32
#define ELEMENT_LIMIT 64

// Floats hold every whole number up to this.
#define EXACT_LIMIT 16777216.0F

struct list {
    int fd;
    uint64_t count;
};

// How many values a query has shows in how many of these it writes over. It has room to spare.
struct answer {
    GLfloat reals[4 * VALUE_LIMIT];
    GLint integers[4 * VALUE_LIMIT];
};

#define UNWRITTEN (-1.2345e30F)

static struct answer blank_answer(void)
{
    struct answer answer = {0};
    for (size_t index = 0; index < LENGTH(answer.reals); index++)
        answer.reals[index] = UNWRITTEN;
    return answer;
}

static struct list list_open(void)
{
    return (struct list){shared_memory_create(
        "hetscope-variables", OPENGL_VARIABLE_LIMIT * sizeof(struct opengl_variable))};
}

static void list_add(struct list *list, struct opengl_variable *variable,
                     const struct answer *answer)
{
    for (; variable->count < VALUE_LIMIT && answer->reals[variable->count] != UNWRITTEN;
         variable->count++) {
        GLfloat real = answer->reals[variable->count];
        GLint integer = answer->integers[variable->count];
        // A large number is a mask or the like if its integer agrees with it.
        variable->values[variable->count] = fabsf(real) < EXACT_LIMIT  ? (double)real
                                            : real == (GLfloat)integer ? (double)integer
                                            : real == (GLfloat)(GLuint)integer
                                                ? (double)(GLuint)integer
                                                : (double)real;
    }
    list->count += list->count < OPENGL_VARIABLE_LIMIT &&
                   write(list->fd, variable, sizeof *variable) == sizeof *variable;
}

static int list_send(const struct list *list, struct stop_reply *reply)
{
    reply->words[1] = list->count;
    return list->fd >= 0 ? list->fd
                         : stop_refuse(reply, "the program has no descriptor to spare", "");
}

// A context has the variables that it answers for.
static void add_state(const struct opengl_driver *gl, struct list *list, GLenum code, int32_t unit)
{
    struct answer answer = blank_answer();
    gl->GetFloatv(code, answer.reals);
    gl->GetIntegerv(code, answer.integers);
    if (answer.reals[0] != UNWRITTEN && (unit < 0 || answer.integers[0]))
        list_add(list, &(struct opengl_variable){code, unit}, &answer);
}

static bool is_texture_binding(GLenum code)
{
    return code == GL_SAMPLER_BINDING || opengl_is_texture_binding(code);
}

static int read_state(const struct opengl_context *context,
                      UNUSED const struct stop_request *request, struct stop_reply *reply)
{
    const struct opengl_driver *gl = &context->gl;
    struct list list = list_open();
    for (size_t index = 0; index < opengl_variable_count; index++)
        if (!is_texture_binding(opengl_variables[index]))
            add_state(gl, &list, opengl_variables[index], -1);
    GLenum active = (GLenum)opengl_driver_integer(gl, GL_ACTIVE_TEXTURE);
    GLint unit_count = opengl_driver_integer(gl, GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS);
    for (GLint unit = 0; unit < LESSER(unit_count, UNIT_LIMIT); unit++) {
        gl->ActiveTexture(GL_TEXTURE0 + (GLenum)unit);
        for (size_t index = 0; index < opengl_variable_count; index++)
            if (is_texture_binding(opengl_variables[index]))
                add_state(gl, &list, opengl_variables[index], unit);
    }
    if (unit_count)
        gl->ActiveTexture(active);
    return list_send(&list, reply);
}

int opengl_serve_state(UNUSED struct stop *stop, const struct stop_request *request,
                       struct stop_reply *reply)
{
    return opengl_inspect(read_state, request, reply);
}

static void add_uniform(const struct opengl_driver *gl, struct list *list, GLuint program,
                        GLuint index)
{
    struct opengl_variable first = {0};
    GLint element_count = 0;
    gl->GetActiveUniform(program, index, sizeof first.name - sizeof "[99]", NULL, &element_count,
                         &first.code, first.name);
    // An array goes by the name of its first element.
    char *subscript = element_count > 1 ? strrchr(first.name, '[') : NULL;
    for (GLint element = 0; element < (subscript ? LESSER(element_count, ELEMENT_LIMIT) : 1);
         element++) {
        if (subscript)
            snprintf(subscript, sizeof "[99]", "[%d]", element);
        struct opengl_variable variable = first;
        struct answer answer = blank_answer();
        if ((variable.place = gl->GetUniformLocation(program, variable.name)) >= 0) {
            gl->GetUniformfv(program, variable.place, answer.reals);
            gl->GetUniformiv(program, variable.place, answer.integers);
        } else {
            opengl_read_block_member(gl, program, index, element, &variable);
        }
        list_add(list, &variable, &answer);
    }
}

static int read_uniforms(const struct opengl_context *context, const struct stop_request *request,
                         struct stop_reply *reply)
{
    const struct opengl_driver *gl = &context->gl;
    GLuint program =
        (GLuint)request->words[0] ?: (GLuint)opengl_driver_integer(gl, GL_CURRENT_PROGRAM);
    if (gl->version < 20 || !gl->IsProgram(program))
        return stop_refuse(reply,
                           request->words[0] ? "the current context has no such program"
                                             : "no OpenGL program is in use",
                           "name one of those in `info objects`");
    GLint count = 0;
    gl->GetProgramiv(program, GL_ACTIVE_UNIFORMS, &count);
    struct list list = list_open();
    for (GLint index = 0; index < count; index++)
        add_uniform(gl, &list, program, (GLuint)index);
    reply->words[2] = program;
    return list_send(&list, reply);
}

int opengl_serve_uniforms(UNUSED struct stop *stop, const struct stop_request *request,
                          struct stop_reply *reply)
{
    return opengl_inspect(read_uniforms, request, reply);
}
