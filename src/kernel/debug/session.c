#include "kernel/debug/session.h"

static bool seek(struct kernel_session *session, struct position position, struct error *error)
{
    if (recording_seek(&session->recording, position))
        return true;
    if (session->machine.has_halted)
        return fail(error, "interrupted");
    return fail(error, "%s ends before its step %lu",
                scope_name_item(&session->machine, position.group, position.item).text,
                position.step);
}

bool session_scope(struct kernel_session *session, int64_t frame, struct scope *scope,
                   struct error *error)
{
    const struct machine *machine = &session->machine;
    struct position position = session->position;
    if (!seek(session, position, error))
        return false;
    *scope = scope_make(machine, position.group, position.item,
                        (uint32_t)machine_progress(machine, position.item)->stop);
    for (int64_t inner = 0; inner != frame; inner++)
        if (!scope_find_caller(machine, position.item, &scope->stop))
            return fail(error, "there is no frame %ld: the kernel's own is %ld", frame, inner);
    return true;
}

bool session_compile(struct kernel_session *session, const struct stepper_question *question,
                     struct scope *scope, const struct expression **expression, struct error *error)
{
    return session_scope(session, question->frame, scope, error) &&
           expression_compile(&scope->world, &session->arena, question->expression, expression,
                              error);
}

// Faults of other items and steps, which the machine met on its way.
static void add_notices(struct kernel_session *session, const char *shown)
{
    struct buffer *notices = &session->machine.notices;
    for (char *rest = notices->data; rest && *rest;) {
        const char *notice = strsep(&rest, "\n");
        if (!shown || !strstr(notice, shown))
            buffer_format(&session->message, "Seen in the replay, at %s\n", notice);
    }
    buffer_truncate(notices, 0);
}

bool session_arrive(struct kernel_session *session, struct position position,
                    enum stepper_reason reason, int64_t id, struct error *error)
{
    const struct machine *machine = &session->machine;
    if (!seek(session, position, error))
        return machine->has_halted && session_arrive_at_halt(session, error);
    session->position = position;
    struct scope scope;
    if (!session_scope(session, 0, &scope, error))
        return false;
    const char *fault = recording_step(&session->recording, position.step)->fault;
    if (fault && reason != STEPPER_FINISHED) {
        buffer_format(&session->message,
                      "This line goes out of bounds: %s\nThe replay reads zeros there, and drops "
                      "what is written.\n",
                      fault);
        session->has_faulted[scope.stop] = true;
        reason = reason == STEPPER_MOVED ? STEPPER_FAULT : reason;
    }
    add_notices(session, fault);
    if (session->message.size)
        buffer_truncate(&session->message, session->message.size - 1);
    struct stepper_stop stop = {reason, id, buffer_text(&session->message),
                                .step = (int64_t)position.step};
    for (uint64_t axis = 0; axis < 3; axis++) {
        stop.item[axis] = (int64_t)scope.world.fact(&scope.world, EXPRESSION_GLOBAL_ID, axis);
        stop.local_id[axis] = (int64_t)scope.world.fact(&scope.world, EXPRESSION_LOCAL_ID, axis);
        stop.group[axis] = (int64_t)scope.world.fact(&scope.world, EXPRESSION_GROUP_ID, axis);
    }
    session_put_head(session, &stop);
    do {
        const struct outline_stop *at = machine_stop(machine, scope.stop);
        AUTO(buffer_free) struct buffer arguments = {0};
        session_show_arguments(&scope, &arguments);
        session_put_record(
            session, &(struct stepper_frame){machine->outline.functions.items[at->function].name,
                                             buffer_text(&arguments), at->place});
    } while (scope_find_caller(machine, position.item, &scope.stop));
    return true;
}

bool session_arrive_at_halt(struct kernel_session *session, struct error *error)
{
    struct machine *machine = &session->machine;
    recording_adopt(&session->recording);
    buffer_truncate(&session->message, 0);
    if (machine->has_run_for_long) {
        buffer_format(&session->message,
                      "One group has run for %ld s, and this loop may never end. Going on allows "
                      "twice as long.\n",
                      machine->patience_ns / 1000000000);
        machine->patience_ns *= 2;
    }
    return session_arrive(session, machine->halt, STEPPER_INTERRUPTED, 0, error);
}
