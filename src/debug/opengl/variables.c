// The views of a context's state variables, and of a program's uniforms.
#include "debug/opengl/opengl.h"

#include "api/opengl.h"
#include "api/opengl_names.h"
#include "debug/elements.h"
#include "debug/views/views.h"

#include <fnmatch.h>
#include <math.h>
#include <sys/mman.h>

static bool fetch(struct debugger *debugger, struct hold *hold, enum stop_request_kind kind,
                  uint64_t word, struct stop_reply *reply, variable_list *list, struct error *error)
{
    struct bytes memory;
    if (!opengl_ask(debugger, hold, kind, &word, sizeof word, reply, &memory, error))
        return false;
    const struct opengl_variable *variables = memory.data;
    for (size_t index = 0; index < LESSER(reply->words[1], memory.size / sizeof *variables);
         index++) {
        struct opengl_variable *variable = array_push(list, variables[index]);
        variable->count = LESSER(variable->count, (uint32_t)LENGTH(variable->values));
        variable->name[sizeof variable->name - 1] = '\0';
    }
    munmap((void *)memory.data, memory.size);
    return true;
}

static bool read_state(struct debugger *debugger, struct hold *hold, struct error *error)
{
    struct opengl_session *session = &debugger->opengl;
    struct stop_reply reply;
    variable_list variables = {0};
    if (!fetch(debugger, hold, ASK_GL_STATE, 0, &reply, &variables, error))
        return false;
    struct context_state fresh = {hold ? hold->pid : debugger->status.pid, reply.words[0]};
    size_t index = 0;
    while (index < session->states.count && (session->states.items[index].pid != fresh.pid ||
                                             session->states.items[index].context != fresh.context))
        index++;
    struct context_state *state = index < session->states.count
                                      ? &session->states.items[index]
                                      : array_push(&session->states, fresh);
    array_free(&state->before);
    state->before = state->now;
    state->now = variables;
    session->present_state = index + 1;
    return true;
}

void opengl_note_stop(struct debugger *debugger, struct hold *hold)
{
    if (debugger->target.traces_opengl && !debugger->opengl.present_state)
        read_state(debugger, hold, &(struct error){0});
}

static void append_number(struct buffer *out, double value)
{
    struct element element;
    float single = (float)value;
    element_named("float", &element);
    if (fabs(value) < 1e10 && value == floor(value))
        buffer_format(out, "%.0f", value);
    else if (isfinite(value) && (double)single != value)
        buffer_format(out, "%.17g", value);
    else
        buffer_append_text(out, scalar_text(element.scalar, &single, 0).text);
}

// How a variable's numbers read, by its name. The first match wins.
static const struct reading {
    const char *pattern;
    const char *group; // of constants; "" for a mask
    enum object_kind kind;
} readings[] = {
    {"GL_TEXTURE_BINDING_*", .kind = OBJECT_TEXTURE},
    {"GL_SAMPLER_BINDING", .kind = OBJECT_GL_SAMPLER},
    {"*FRAMEBUFFER_BINDING", .kind = OBJECT_FRAMEBUFFER},
    {"GL_RENDERBUFFER_BINDING", .kind = OBJECT_RENDERBUFFER},
    {"*_BUFFER_BINDING", .kind = OBJECT_GL_BUFFER},
    {"GL_VERTEX_ARRAY_BINDING", .kind = OBJECT_VERTEX_ARRAY},
    {"GL_PROGRAM_PIPELINE_BINDING", .kind = OBJECT_PIPELINE},
    {"GL_CURRENT_PROGRAM", .kind = OBJECT_GL_PROGRAM},
    {"GL_STENCIL*MASK", ""},
    {"@(*_WRITEMASK|GL_DOUBLEBUFFER|GL_STEREO|*_SWAP_BYTES|*_LSB_FIRST|*_INVERT)", "Boolean"},
    {"GL_BLEND_@(SRC|DST)*", "BlendingFactor"},
    {"GL_STENCIL*_@(FAIL|PASS)", "StencilOp"},
    {"GL_@(DRAW|READ)_BUFFER?([0-9])", "DrawBufferMode"},
    {"*@(_FUNC|_MODE|_MODEL|_HINT|_EQUATION*|_FACE|ACTIVE_TEXTURE|_TYPE|_FORMAT|_VERTEX|_PARAMETER|"
     "_CONTROL|_ORIGIN)",
     "Any"},
};

static struct reading reading_of(const char *name, uint32_t code)
{
    if (opengl_name_in_group("EnableCap", code))
        return (struct reading){.group = "Boolean"};
    for (size_t index = 0; index < LENGTH(readings); index++)
        if (fnmatch(readings[index].pattern, name, FNM_EXTMATCH) == 0)
            return readings[index];
    return (struct reading){0};
}

static void append_values(struct buffer *out, const struct opengl_variable *variable,
                          struct reading reading)
{
    for (size_t index = 0; index < variable->count; index++) {
        double value = variable->values[index];
        uint32_t word = fabs(value) <= UINT32_MAX ? (uint32_t)(int64_t)value : 0;
        buffer_append_text(out, index ? ", " : "");
        if (reading.kind && word)
            buffer_format(out, "%s#%u", object_kind_name(reading.kind), word);
        else if (reading.group && *reading.group)
            opengl_append_enum(out, reading.group, word);
        else if (reading.group)
            buffer_format(out, "%#x", word);
        else
            append_number(out, value);
    }
}

static const struct column state_columns[] = {
    {"name", COLUMN_TEXT,
     "The variable; a texture binding has its unit, and is listed only if set"},
    {"value", COLUMN_TEXT, "As the driver has it now"},
    {"previous", COLUMN_TEXT, "At this context's last stop, where that differs"},
    {"object", COLUMN_TEXT, "What it binds", true},
};

static const struct opengl_variable *find_same(const variable_list *list,
                                               const struct opengl_variable *wanted)
{
    FOR_EACH (variable, list)
        if (variable->code == wanted->code && variable->place == wanted->place)
            return variable;
    return NULL;
}

static void add_state(const struct context_state *state, const struct opengl_variable *variable,
                      const struct filter *filter, bool only_changes, struct table *table)
{
    static const struct opengl_variable unbound = {.count = 1};
    const char *constant = opengl_name_in_group("EnableCap", variable->code)
                               ?: opengl_enum_name("GetPName", variable->code) ?: "unknown";
    struct reading reading = reading_of(constant, variable->code);
    const struct opengl_variable *now = find_same(&state->now, variable) ?: &unbound;
    AUTO_FREE char *name =
        memory_format(variable->place < 0 ? "%s" : "%s[%d]", constant, variable->place);
    AUTO(buffer_free) struct buffer value = {0};
    AUTO(buffer_free) struct buffer previous = {0};
    append_values(&value, now, reading);
    append_values(&previous, find_same(&state->before, variable) ?: &unbound, reading);
    bool is_changed =
        state->before.count && strcmp(buffer_text(&value), buffer_text(&previous)) != 0;
    if (filter_has_name(filter, name) && (is_changed || !only_changes))
        TABLE_ADD(table, cell_text(name), cell_text(value.data),
                  cell_text(is_changed ? previous.data : NULL),
                  cell_text(reading.kind && now->values[0] != 0 ? value.data : NULL));
}

static bool list_state(struct debugger *debugger, const struct debug_question *question,
                       bool only_changes, struct table *table, struct error *error)
{
    if (!debugger->opengl.present_state && !read_state(debugger, NULL, error))
        return false;
    const struct context_state *state =
        &debugger->opengl.states.items[debugger->opengl.present_state - 1];
    struct filter filter = {.name = question->subject};
    FOR_EACH (variable, &state->now)
        add_state(state, variable, &filter, only_changes, table);
    FOR_EACH (variable, &state->before)
        if (!find_same(&state->now, variable))
            add_state(state, variable, &filter, only_changes, table);
    if (only_changes && !state->before.count)
        table_note(table, "this is the first stop in GLContext#%llu",
                   (unsigned long long)state->context);
    return true;
}

static bool fill_state(struct debugger *debugger, const struct debug_question *question,
                       struct table *table, struct error *error)
{
    return list_state(debugger, question, false, table, error);
}

DEFINE_DEBUG_VIEW(state, "OpenGL's state variables, or those with NAME in their names",
                  state_columns, fill_state);

static bool fill_changes(struct debugger *debugger, const struct debug_question *question,
                         struct table *table, struct error *error)
{
    return list_state(debugger, question, true, table, error);
}

DEFINE_DEBUG_VIEW(changes, "Those that have changed since the last stop", state_columns,
                  fill_changes);

static const struct column uniform_columns[] = {
    {"program", COLUMN_TEXT, "The OpenGL program", true},
    {"name", COLUMN_TEXT, "The uniform; an array has a row for each of its first 64 elements"},
    {"type", COLUMN_TEXT, "As OpenGL names it"},
    {"location", COLUMN_INTEGER, "NULL in a block"},
    {"value", COLUMN_TEXT, "A matrix goes by columns; in a block, from the buffer bound to it"},
};

static bool fill_uniforms(struct debugger *debugger, const struct debug_question *question,
                          struct table *table, struct error *error)
{
    const struct object *program =
        question->subject ? opengl_find_object(debugger, question->subject) : NULL;
    if (question->subject && (!program || program->kind != OBJECT_GL_PROGRAM))
        return fail_with_remedy(error, "`info objects` lists them", "there is no OpenGL program %s",
                                question->subject);
    struct stop_reply reply;
    AUTO(array_free) variable_list uniforms = {0};
    if (!fetch(debugger, NULL, ASK_GL_UNIFORMS, program ? (uint64_t)program->flags : 0, &reply,
               &uniforms, error))
        return false;
    AUTO_FREE char *label =
        memory_format("%s#%u", object_kind_name(OBJECT_GL_PROGRAM), (unsigned)reply.words[2]);
    FOR_EACH (uniform, &uniforms) {
        AUTO(buffer_free) struct buffer value = {0};
        append_values(&value, uniform, (struct reading){0});
        TABLE_ADD(table, cell_text(label), cell_text(uniform->name),
                  cell_text(opengl_enum_name("UniformType", uniform->code)),
                  uniform->place < 0 ? cell_null() : cell_integer(uniform->place),
                  cell_text(value.data));
        if (!uniform->count)
            table_note(table, "some have no value: their block has no buffer that can be read");
    }
    return true;
}

DEFINE_DEBUG_VIEW(uniforms, "The uniforms of an OpenGL program, or of the one in use",
                  uniform_columns, fill_uniforms);
