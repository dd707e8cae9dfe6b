// Keeps what the agent does in a context from showing: its queries, and the errors that it takes.
#include "agent/manners.h"
#include "agent/opengl/call.h"

static GLuint driver_name(const struct opengl_call *call, uint64_t name)
{
    return (GLuint)name ? (GLuint)name + call->context->timers.name_count : 0;
}

static void perform_with_query_at(struct opengl_call *call, size_t index)
{
    uint64_t given = call->frame[index];
    call->frame[index] = driver_name(call, given);
    opengl_perform(call);
    call->frame[index] = given;
}

static void perform_with_query(struct opengl_call *call)
{
    int index = signature_index(&call->plan->signature, "id");
    perform_with_query_at(call, index < 0 ? 0 : (size_t)index);
}

const struct opengl_duty_steps opengl_query_name_duty = {.perform = perform_with_query};

void opengl_perform_on_label(struct opengl_call *call)
{
    GLenum kind = (GLenum)opengl_argument(call, 0);
    if (kind == GL_QUERY || kind == GL_QUERY_OBJECT_EXT)
        perform_with_query_at(call, 1);
    else
        opengl_perform(call);
}

const struct opengl_duty_steps opengl_get_label_duty = {.perform = opengl_perform_on_label};

// A call that fails writes nothing, so each works on a copy, and passes on only what was written.
void opengl_perform_on_queries(struct opengl_call *call)
{
    size_t count;
    GLuint *names = opengl_listed_names(call, &count);
    GLuint shift = call->context->timers.name_count;
    AUTO_FREE GLuint *copy = shift && count ? calloc(count, sizeof *copy) : NULL;
    if (!copy)
        return opengl_perform(call);
    bool makes_them = call->plan->function.duty == OPENGL_DUTY_CREATE;
    for (size_t index = 0; !makes_them && index < count; index++)
        copy[index] = driver_name(call, names[index]);
    uint64_t *place = &call->frame[call->plan->signature.count - 1];
    *place = (uint64_t)copy;
    opengl_perform(call);
    *place = (uint64_t)names;
    for (size_t index = 0; makes_them && index < count; index++)
        if (copy[index])
            names[index] = copy[index] - shift;
}

static void perform_get_query(struct opengl_call *call)
{
    size_t last = call->plan->signature.count - 1;
    GLuint *answer = (GLuint *)call->frame[last];
    if ((GLenum)call->frame[last - 1] != GL_CURRENT_QUERY || !answer)
        return opengl_perform(call);
    GLuint name = UINT32_MAX;
    call->frame[last] = (uint64_t)&name;
    opengl_perform(call);
    call->frame[last] = (uint64_t)answer;
    if (name != UINT32_MAX)
        *answer = name ? name - call->context->timers.name_count : 0;
}

const struct opengl_duty_steps opengl_get_query_duty = {.perform = perform_get_query};

// A driver keeps the first error, and so do we. Any later one is cleared by the same call.
static void perform_get_error(struct opengl_call *call)
{
    opengl_perform(call);
    struct opengl_context *context = call->context;
    if (context->withheld_error && !context->is_in_primitive) {
        call->result.word = context->withheld_error;
        context->withheld_error = GL_NO_ERROR;
    }
    call->status = (GLenum)call->result.word ? (int32_t)call->result.word : NO_STATUS;
}

const struct opengl_duty_steps opengl_get_error_duty = {.perform = perform_get_error};
