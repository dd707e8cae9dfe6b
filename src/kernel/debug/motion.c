// Moving through the selected work-item's steps, either way. Steps are always looked at forwards,
// from the recording while it reaches and else in a run; going backwards takes the last that fits.
#include "expression/display.h"
#include "kernel/debug/session.h"

struct motion {
    struct visitor visitor;
    struct kernel_session *session;
    enum stepper_motion kind; // the forward one
    bool is_reverse;
    struct position origin;
    uint32_t origin_function;
    uint64_t *origin_entries; // for each function on the origin's stack, its entry_steps plus one

    uint64_t first_step, last_step; // of the stretch being looked at
    struct scope scope;

    bool is_found;
    uint64_t step;
    enum stepper_reason reason;
    int64_t id;
};

static bool note(struct motion *motion, uint64_t step, enum stepper_reason reason, int64_t id)
{
    motion->is_found = true;
    motion->step = step;
    motion->reason = reason;
    motion->id = id;
    return !motion->is_reverse;
}

static const struct watch *update_watches(struct motion *motion)
{
    const struct watch *changed = NULL;
    FOR_EACH (watch, &motion->session->watches) {
        uint8_t room[VECTOR_LIMIT_BYTES];
        const uint8_t *bytes;
        struct error error;
        size_t size = expression_read(&motion->scope.world, watch->expression, room, &bytes, &error)
                          ? expression_type(watch->expression)->size_bytes
                          : 0;
        if (size == watch->value.size && (!size || memcmp(bytes, watch->value.data, size) == 0))
            continue;
        buffer_truncate(&watch->value, 0);
        buffer_append(&watch->value, bytes, size);
        changed = changed ?: watch;
    }
    return changed;
}

static bool has_arrived(const struct motion *motion, const struct progress *progress)
{
    const struct outline_stop *stop = machine_stop(&motion->session->machine, progress->stop);
    bool is_origins = motion->origin_entries[stop->function] ==
                      progress->activations[stop->function].entry_steps + 1;
    if (motion->kind == STEPPER_FINISH)
        return is_origins && stop->function != motion->origin_function;
    return !stop->is_return &&
           (motion->kind == STEPPER_STEP || (motion->kind == STEPPER_NEXT && is_origins));
}

// Looks at the step that the machine is at. True ends the stretch.
static bool consider(struct motion *motion, const struct progress *progress)
{
    struct kernel_session *session = motion->session;
    uint64_t step = progress->steps - 1;
    motion->scope.stop = (uint32_t)progress->stop;

    const struct watch *watch = update_watches(motion);
    if (watch && step != motion->first_step &&
        note(motion, step - motion->is_reverse, STEPPER_WATCHPOINT, watch->id))
        return true;
    if (step == (motion->is_reverse ? motion->last_step : motion->first_step))
        return motion->is_reverse;
    const struct trap *trap =
        session->trapped[progress->stop] ? breakpoints_find(session, &motion->scope) : NULL;
    if (trap)
        return note(motion, step, STEPPER_BREAKPOINT, trap->id);
    if (has_arrived(motion, progress))
        return note(motion, step, STEPPER_MOVED, 0);
    return machine_stop(&session->machine, progress->stop)->is_end &&
           note(motion, step, STEPPER_ITEM_END, 0);
}

// A line's fault stops a move once; in a loop it would otherwise stop every one.
static bool consider_fault(struct motion *motion, const struct progress *progress)
{
    return !motion->is_reverse && progress->steps - 1 > motion->origin.step &&
           !motion->session->has_faulted[progress->stop] &&
           note(motion, progress->steps - 1, STEPPER_FAULT, 0);
}

static const uint8_t *choose(struct visitor *visitor, UNUSED uint64_t group, unsigned item)
{
    const struct motion *motion = (const struct motion *)visitor;
    return item == motion->origin.item ? motion->session->machine.all_stops : NULL;
}

static void visit(struct visitor *visitor, struct item *item, struct progress *progress)
{
    struct motion *motion = (struct motion *)visitor;
    if (progress->steps > motion->first_step && consider(motion, progress))
        group_abandon(item);
}

static void on_fault(struct visitor *visitor, struct item *item, UNUSED const char *message)
{
    struct motion *motion = (struct motion *)visitor;
    if (item->index == motion->origin.item &&
        consider_fault(motion, machine_progress(&motion->session->machine, item->index)))
        group_abandon(item);
}

// Gives the last step that it looked at.
static uint64_t look_in_recording(struct motion *motion)
{
    struct recording *recording = &motion->session->recording;
    const struct progress *progress = machine_progress(recording->machine, motion->origin.item);
    struct position at = {motion->origin.group, motion->origin.item, motion->first_step};
    for (; recording_holds(recording, at) && recording_seek(recording, at); at.step++)
        if (consider(motion, progress) ||
            (recording_step(recording, at.step)->fault && consider_fault(motion, progress)))
            return at.step;
    return at.step - 1;
}

// False after an interrupt.
static bool look_in_item(struct motion *motion)
{
    struct kernel_session *session = motion->session;
    uint64_t origin = motion->origin.step;
    if (motion->is_reverse) {
        // Between two lines, each function may return once.
        uint64_t reach =
            motion->kind == STEPPER_STEP ? session->machine.outline.functions.count : origin;
        uint64_t earliest = origin - LESSER(origin, reach);
        motion->first_step = GREATER(earliest, session->recording.first_step);
        motion->last_step = origin;
        look_in_recording(motion);
        if (motion->is_found || motion->first_step == earliest)
            return true;
        motion->last_step = motion->first_step;
        motion->first_step = earliest;
    } else {
        if (machine_stop(&session->machine, motion->scope.stop)->is_end)
            return note(motion, origin, STEPPER_ITEM_END, 0);
        motion->first_step = origin;
        motion->first_step = look_in_recording(motion);
        if (motion->is_found)
            return true;
    }
    return machine_run(&session->machine, motion->origin.group, &motion->visitor);
}

static void tell_watch(struct motion *motion, const struct watch *watch)
{
    struct kernel_session *session = motion->session;
    struct position at = motion->origin;
    at.step = motion->step - !motion->is_reverse;
    buffer_format(&session->message, motion->is_reverse ? "This line changes %s" : "%s has changed",
                  watch->text);
    for (int side = 0; side < 2 && recording_seek(&session->recording, at); side++, at.step++) {
        buffer_append_text(&session->message, side ? " to " : " from ");
        session_show(&motion->scope, watch->expression, &session->message);
    }
    buffer_append_text(&session->message, ".\n");
}

static void tell_result(struct motion *motion, struct position position)
{
    struct kernel_session *session = motion->session;
    const struct outline *outline = &session->machine.outline;
    const struct outline_function *function = &outline->functions.items[motion->origin_function];
    if (function->result == NO_VARIABLE || !recording_seek(&session->recording, position))
        return;
    struct expression_world *world = &motion->scope.world;
    const uint8_t *bytes = world->bytes_of(world, function->result);
    if (!bytes)
        return;
    buffer_format(&session->message, "%s returned ", function->name);
    display_value(world, outline->variables.items[function->result].type, bytes, 0,
                  &session->message);
    buffer_append_text(&session->message, ".\n");
}

static bool arrive_at_trap(struct kernel_session *session, struct position position, int64_t id,
                           struct error *error)
{
    const struct machine *machine = &session->machine;
    if (!recording_seek(&session->recording, position))
        return machine->has_halted ? session_arrive_at_halt(session, error)
                                   : fail(error, "the replay did not come to the breakpoint again");
    struct scope scope = scope_make(machine, position.group, position.item,
                                    (uint32_t)machine_progress(machine, position.item)->stop);
    const struct trap *trap = breakpoints_find(session, &scope);
    bool holds;
    if (trap && trap->condition && !expression_test(&scope.world, trap->condition, &holds, error))
        buffer_format(&session->message, "The condition cannot be evaluated: %s.\n",
                      error->message);
    return session_arrive(session, position, STEPPER_BREAKPOINT, id, error);
}

static bool go_to_other_items(struct kernel_session *session, struct position start,
                              bool is_reverse, struct error *error)
{
    struct search_result result;
    if (!search_items(session, start, is_reverse, &result))
        return session_arrive_at_halt(session, error);
    if (result.is_found)
        return arrive_at_trap(session, result.position, result.id, error);
    return is_reverse ? session_arrive(session, start, STEPPER_ITEM_START, 0, error)
                      : session_arrive(session, session->position, STEPPER_FINISHED, 0, error);
}

static bool arrive(struct motion *motion, struct error *error)
{
    struct kernel_session *session = motion->session;
    struct position position = {motion->origin.group, motion->origin.item, motion->step};
    if (motion->kind == STEPPER_CONTINUE &&
        (!motion->is_found || motion->reason == STEPPER_ITEM_END))
        return go_to_other_items(
            session, (struct position){position.group, position.item + !motion->is_reverse},
            motion->is_reverse, error);
    if (!motion->is_found)
        return motion->is_reverse
                   ? session_arrive(session, position, STEPPER_ITEM_START, 0, error)
                   : session_arrive(session, motion->origin, STEPPER_ITEM_END, 0, error);
    if (motion->reason == STEPPER_BREAKPOINT)
        return arrive_at_trap(session, position, motion->id, error);
    if (motion->kind == STEPPER_FINISH && !motion->is_reverse && motion->reason == STEPPER_MOVED)
        tell_result(motion, position);
    FOR_EACH (watch, &session->watches)
        if (motion->reason == STEPPER_WATCHPOINT && watch->id == motion->id)
            tell_watch(motion, watch);
    return session_arrive(session, position, motion->reason, motion->id, error);
}

bool motion_move(struct kernel_session *session, const struct stepper_question *question,
                 struct error *error)
{
    const struct machine *machine = &session->machine;
    int64_t kind = question->numbers[0];
    if (kind == STEPPER_STAY)
        return session_arrive(session, session->position, STEPPER_MOVED, 0, error);
    if (kind == STEPPER_RUN) {
        memset(session->has_faulted, 0, machine->outline.stops.count);
        return go_to_other_items(session, (struct position){0}, false, error);
    }
    bool is_reverse = kind >= STEPPER_REVERSE_CONTINUE;
    struct motion motion = {
        .visitor = {choose, visit, .on_fault = on_fault},
        .session = session,
        .kind = is_reverse ? kind - STEPPER_REVERSE_CONTINUE + STEPPER_CONTINUE : kind,
        .is_reverse = is_reverse,
        .origin = session->position,
        .origin_entries =
            arena_allocate(&session->arena, machine->outline.functions.count * sizeof(uint64_t)),
    };
    if (!session_scope(session, 0, &motion.scope, error))
        return machine->has_halted && session_arrive_at_halt(session, error);
    uint32_t stop = motion.scope.stop;
    motion.origin_function = machine_stop(machine, stop)->function;
    do {
        uint32_t function = machine_stop(machine, stop)->function;
        motion.origin_entries[function] =
            machine_progress(machine, motion.origin.item)->activations[function].entry_steps + 1;
    } while (scope_find_caller(machine, motion.origin.item, &stop));
    return look_in_item(&motion) ? arrive(&motion, error) : session_arrive_at_halt(session, error);
}
