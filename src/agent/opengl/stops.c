#include "agent/opengl/stops.h"

#include "agent/manners.h"
#include "agent/stop_opencl.h"

// A lost context gives the same error without end.
#define ERROR_FLAG_LIMIT 16

static stop_server *const servers[STOP_REQUEST_KIND_COUNT] = {
    [ASK_MEMORY] = opencl_serve_elsewhere,     [ASK_ARGUMENTS] = opencl_serve_elsewhere,
    [ASK_GL_CONTENTS] = opengl_serve_contents, [ASK_GL_STATE] = opengl_serve_state,
    [ASK_GL_UNIFORMS] = opengl_serve_uniforms,
};

// Clears the driver's errors, and gives the first.
static GLenum take_errors(const struct opengl_driver *gl)
{
    GLenum first = gl->GetError();
    for (int count = 0; first && count < ERROR_FLAG_LIMIT && gl->GetError(); count++)
        continue;
    return first;
}

// The program gets it from its next glGetError.
static GLenum withhold_error(struct opengl_context *context)
{
    GLenum error = take_errors(&context->gl);
    context->withheld_error = context->withheld_error ?: error;
    return error;
}

static void set_switch(const struct opengl_driver *gl, GLenum name, bool is_on)
{
    (is_on ? gl->Enable : gl->Disable)(name);
}

int opengl_inspect(opengl_question *ask, const struct stop_request *request,
                   struct stop_reply *reply)
{
    struct opengl_context *context = opengl_current;
    if (!context || !context->has_driver)
        return stop_refuse(reply, "the stopped thread has no current OpenGL context",
                           "go on to a draw with `next-draw`; OpenGL needs `debug --opengl`");
    if (!opengl_may_ask(context) || context->may_be_in_primitive)
        return stop_refuse(reply,
                           context->is_in_list ? "a display list is being compiled"
                                               : "OpenGL answers nothing between glBegin and glEnd",
                           "go on to a draw with `next-draw`");
    const struct opengl_driver *gl = &context->gl;
    withhold_error(context);
    bool has_output = gl->has_debug_output && gl->IsEnabled(GL_DEBUG_OUTPUT);
    if (has_output)
        gl->Disable(GL_DEBUG_OUTPUT);
    reply->words[0] = context->number;
    int fd = ask(context, request, reply);
    if (has_output)
        gl->Enable(GL_DEBUG_OUTPUT);
    take_errors(gl);
    return fd;
}

static void hear_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                         const GLchar *text, const void *user_data)
{
    struct opengl_stop *stop = (struct opengl_stop *)user_data;
    if (!stop->stop.message && type != GL_DEBUG_TYPE_PUSH_GROUP &&
        type != GL_DEBUG_TYPE_POP_GROUP) {
        snprintf(stop->message, sizeof stop->message, "%.*s", length, text);
        stop->stop.message = stop->message;
    }
    if (stop->output.was_enabled && stop->output.callback)
        stop->output.callback(source, type, id, severity, length, text, stop->output.user_data);
}

// Or after which we could not give the output back.
static bool may_see_output(const struct opengl_call *call)
{
    const struct opengl_function *function = &call->plan->function;
    GLenum first = (GLenum)call->frame[0];
    return function->kind == OPENGL_KIND_WINDOW || function->duty == OPENGL_DUTY_BEGIN ||
           function->duty == OPENGL_DUTY_NEW_LIST || function->duty == OPENGL_DUTY_CALL_LIST ||
           strstr(call->binding->name, "DebugMessageCallback") ||
           (function->parameter_count &&
            (first == GL_DEBUG_OUTPUT || first == GL_DEBUG_OUTPUT_SYNCHRONOUS ||
             first == GL_DEBUG_CALLBACK_FUNCTION || first == GL_DEBUG_CALLBACK_USER_PARAM));
}

// For one call at a time, so that the program finds its own settings whenever it looks.
static void take_output(struct opengl_stop *stop, const struct opengl_driver *gl)
{
    stop->output.is_taken = true;
    stop->output.was_enabled = gl->IsEnabled(GL_DEBUG_OUTPUT);
    stop->output.was_synchronous = gl->IsEnabled(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    gl->GetPointerv(GL_DEBUG_CALLBACK_FUNCTION, (void **)&stop->output.callback);
    gl->GetPointerv(GL_DEBUG_CALLBACK_USER_PARAM, &stop->output.user_data);
    gl->Enable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    gl->DebugMessageCallback(hear_message, stop);
    gl->Enable(GL_DEBUG_OUTPUT);
}

static void give_output_back(const struct opengl_stop *stop, const struct opengl_driver *gl)
{
    set_switch(gl, GL_DEBUG_OUTPUT, stop->output.was_enabled);
    gl->DebugMessageCallback(stop->output.callback, stop->output.user_data);
    set_switch(gl, GL_DEBUG_OUTPUT_SYNCHRONOUS, stop->output.was_synchronous);
}

static uint64_t *encode_arguments(const struct stop *stop, uint64_t *words)
{
    return opengl_encode_arguments(((const struct opengl_stop *)stop)->call, words);
}

static unsigned marks_of(const struct opengl_call *call)
{
    const struct opengl_function *function = &call->plan->function;
    bool is_run = call->context && !call->context->is_in_list && !call->context->is_in_primitive;
    bool is_draw = function->kind == OPENGL_KIND_DRAW || function->kind == OPENGL_KIND_DISPATCH;
    bool ends_frame = function->duty == OPENGL_DUTY_SWAP || (function->duty == OPENGL_DUTY_FINISH &&
                                                             is_run && !call->context->has_swapped);
    return (is_draw && is_run ? STOPS_AT_DRAWS : 0) | (ends_frame ? STOPS_AT_FRAMES : 0) |
           (function->is_deprecated ? STOPS_AT_DEPRECATED : 0) |
           (call->is_redundant ? STOPS_AT_REDUNDANT : 0);
}

static bool is_allowed_in_primitive(const struct opengl_call *call)
{
    const struct opengl_function *function = &call->plan->function;
    return function->kind == OPENGL_KIND_VERTEX || function->duty == OPENGL_DUTY_END ||
           function->duty == OPENGL_DUTY_CALL_LIST || strstr(call->binding->name, "Material");
}

void opengl_stop_before(struct opengl_stop *stop, struct opengl_call *call)
{
    *stop = (struct opengl_stop){{call->thread, "opengl", call->binding->name,
                                  call->plan->parameters, call->frame, encode_arguments, servers},
                                 call};
    stop->stop.marks = marks_of(call);
    struct opengl_context *context = call->context;
    if (context)
        context->may_be_in_primitive = opengl_has_open_lists && is_allowed_in_primitive(call);
    stop_before(&stop->stop);
    if (!context || !context->has_driver || context->may_be_in_primitive)
        return;
    const struct opengl_function *function = &call->plan->function;
    stop->checks_errors = stop_is_wanted(call->thread, STOPS_AT_ERRORS) &&
                          function->kind != OPENGL_KIND_WINDOW &&
                          function->duty != OPENGL_DUTY_GET_ERROR;
    if (stop->checks_errors && !context->is_in_primitive)
        withhold_error(context);
    if (context->gl.has_debug_output && opengl_may_ask(context) &&
        stop_is_wanted(call->thread, STOPS_AT_MESSAGES) && !may_see_output(call))
        take_output(stop, &context->gl);
}

void opengl_stop_after(struct opengl_stop *stop)
{
    struct opengl_context *context = stop->call->context;
    if (stop->output.is_taken)
        give_output_back(stop, &context->gl);
    // An error between glBegin and glEnd can be asked for only after the latter.
    GLenum error =
        stop->checks_errors && !context->is_in_primitive ? withhold_error(context) : GL_NO_ERROR;
    stop->stop.marks = stop->stop.message ? STOPS_AT_MESSAGES : 0;
    stop_after(&stop->stop, error ? (int64_t)error : NO_STATUS, error);
}
