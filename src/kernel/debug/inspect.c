// Variables and expressions, as the selected work-item has them.
#include "expression/display.h"
#include "kernel/debug/session.h"

#define ARGUMENT_LIMIT_BYTES 60

void session_show(struct scope *scope, const struct expression *expression, struct buffer *out)
{
    uint8_t room[VECTOR_LIMIT_BYTES];
    const uint8_t *bytes;
    struct error error;
    if (expression_read(&scope->world, expression, room, &bytes, &error))
        display_value(&scope->world, expression_type(expression), bytes, 0, out);
    else
        buffer_format(out, "<%s>", error.message);
}

static const uint8_t *variable_bytes(struct scope *scope, const struct outline_variable *variable)
{
    struct expression_memory memory = scope->world.find_memory(&scope->world, variable->pointer);
    return variable->type->size_bytes <= memory.size_bytes ? memory.bytes : NULL;
}

static void show_variable(struct scope *scope, const struct outline_variable *variable,
                          struct buffer *out)
{
    const uint8_t *bytes = variable_bytes(scope, variable);
    if (bytes)
        display_value(&scope->world, variable->type, bytes, 0, out);
    else
        buffer_append_text(out, "<it has no storage>");
}

void session_show_arguments(struct scope *scope, struct buffer *out)
{
    const struct outline *outline = &scope->machine->outline;
    FOR_EACH (variable, &outline->variables) {
        if (!variable->is_argument || !scope_sees(outline, scope->stop, variable))
            continue;
        buffer_format(out, "%s%s=", out->size ? ", " : "", variable->name);
        size_t start = out->size;
        show_variable(scope, variable, out);
        if (out->size > start + ARGUMENT_LIMIT_BYTES) {
            buffer_truncate(out, start);
            buffer_append_text(out, "...");
        }
    }
}

bool inspect_arguments(struct kernel_session *session,
                       UNUSED const struct stepper_question *question, UNUSED struct error *error)
{
    for (size_t number = 0; number < session->machine.build.parameters.count; number++) {
        const struct datatype *type =
            outline_parameter_type(&session->machine.outline, &session->machine.build, number);
        const struct datatype *element = type->kind == DATATYPE_POINTER ? type->element : type;
        const struct datatype *lane = datatype_lane(element);
        const char *plain = element->kind == DATATYPE_VECTOR
                                ? datatype_vector(&session->arena, lane, element->count)->name
                            : lane->kind == DATATYPE_REAL ? datatype_real(lane->size_bytes)->name
                            : lane->kind == DATATYPE_INTEGER && strcmp(type->name, "sampler_t") != 0
                                ? datatype_integer(lane->size_bytes, lane->is_signed)->name
                                : "";
        session_put_record(session,
                           &(struct stepper_argument){
                               session->machine.build.parameters.items[number].name, type->name,
                               plain, datatype_mark_reals(&session->arena, element)});
    }
    return true;
}

static int compare_declarations(const void *first_pointer, const void *second_pointer)
{
    const struct outline_variable *first = *(void *const *)first_pointer;
    const struct outline_variable *second = *(void *const *)second_pointer;
    return COMPARE(second->is_argument, first->is_argument)
               ?: COMPARE(first->line, second->line) ?: COMPARE(first, second);
}

bool inspect_locals(struct kernel_session *session, const struct stepper_question *question,
                    struct error *error)
{
    struct scope scope;
    if (!session_scope(session, question->frame, &scope, error))
        return false;
    const struct outline *outline = &session->machine.outline;
    AUTO(array_free) ARRAY(const struct outline_variable *) seen = {0};
    FOR_EACH (variable, &outline->variables)
        if (variable->scope && scope_sees(outline, scope.stop, variable) &&
            &outline->variables.items[scope.world.find_name(&scope.world, variable->name).value] ==
                variable)
            array_push(&seen, variable);
    array_sort(&seen, compare_declarations);
    FOR_EACH (entry, &seen) {
        const struct outline_variable *variable = *entry;
        const uint8_t *bytes = variable_bytes(&scope, variable);
        AUTO(buffer_free) struct buffer text = {0};
        show_variable(&scope, variable, &text);
        session_put_record(
            session,
            &(struct stepper_value){
                variable->name, variable->type->name, text.data, variable->name,
                bytes ? (int64_t)display_child_count(&scope.world, variable->type, bytes) : 0,
                variable->is_argument});
    }
    return true;
}

// Fills in all but the name and the expression.
static bool describe(struct scope *scope, const struct expression *expression, char format,
                     struct buffer *text, struct stepper_value *value, struct error *error)
{
    const struct datatype *type = expression_type(expression);
    uint8_t room[VECTOR_LIMIT_BYTES];
    const uint8_t *bytes;
    if (!expression_read(&scope->world, expression, room, &bytes, error))
        return false;
    display_value(&scope->world, type, bytes, format, text);
    value->type = type->name;
    value->text = text->data;
    value->child_count = (int64_t)display_child_count(&scope->world, type, bytes);
    return true;
}

bool inspect_print(struct kernel_session *session, const struct stepper_question *question,
                   struct error *error)
{
    struct scope scope;
    const struct expression *expression;
    AUTO(buffer_free) struct buffer text = {0};
    struct stepper_value value = {question->expression, .expression = question->expression};
    if (!session_compile(session, question, &scope, &expression, error) ||
        !describe(&scope, expression, (char)question->numbers[0], &text, &value, error))
        return false;
    session_put_head(session, &value);
    return true;
}

bool inspect_children(struct kernel_session *session, const struct stepper_question *question,
                      struct error *error)
{
    struct scope scope;
    const struct expression *parent;
    AUTO(buffer_free) struct buffer whole_text = {0};
    struct stepper_value whole;
    if (!session_compile(session, question, &scope, &parent, error) ||
        !describe(&scope, parent, 0, &whole_text, &whole, error))
        return false;
    int64_t first = GREATER(question->numbers[0], 0);
    int64_t count = LESSER(question->numbers[1], whole.child_count - first);
    for (int64_t index = 0; index < count && index < STEPPER_CHILD_LIMIT; index++) {
        AUTO(buffer_free) struct buffer name = {0}, path = {0}, text = {0};
        AUTO(arena_free) struct arena arena = {0};
        display_child(expression_type(parent), question->expression, (uint64_t)(first + index),
                      &name, &path);
        struct stepper_value value = {name.data, .expression = path.data};
        const struct expression *child;
        if (!expression_compile(&scope.world, &arena, path.data, &child, error) ||
            !describe(&scope, child, 0, &text, &value, error)) {
            buffer_format(&text, "<%s>", error->message);
            value.text = text.data;
        }
        session_put_record(session, &value);
    }
    return true;
}

bool inspect_printed(struct kernel_session *session, UNUSED const struct stepper_question *question,
                     struct error *error)
{
    struct scope scope;
    if (!session_scope(session, 0, &scope, error))
        return false;
    const char *text =
        arena_copy(&session->arena, buffer_text(&session->machine.runner->printed),
                   recording_step(&session->recording, session->position.step)->printed_bytes);
    session_put_head(session, &text);
    return true;
}
