#include "debug/control.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/process.h"
#include "model/objects.h"

// A pause waits this long for a call, before it stops a thread wherever it is.
#define PAUSE_PATIENCE_NS (250 * NS_PER_MS)
#define SURVEY_INTERVAL_NS NS_PER_SECOND

static const struct action {
    const char *name;
    enum stepper_motion motion; // inside a kernel
    enum goal goal;             // outside one, or once it is left
} actions[DEBUG_ACTION_COUNT] = {
    [DEBUG_RUN] = {"run"},
    [DEBUG_CONTINUE] = {"continue", STEPPER_CONTINUE},
    [DEBUG_STEP] = {"step", STEPPER_STEP, GOAL_CALL},
    [DEBUG_NEXT] = {"next", STEPPER_NEXT, GOAL_CALL},
    [DEBUG_FINISH] = {"finish", STEPPER_FINISH, GOAL_RETURN},
    [DEBUG_NEXT_CALL] = {"next-call", STEPPER_STAY, GOAL_CALL},
    [DEBUG_NEXT_DISPATCH] = {"next-dispatch", STEPPER_STAY, GOAL_DISPATCH},
    [DEBUG_NEXT_DRAW] = {"next-draw", STEPPER_STAY, GOAL_DRAW},
    [DEBUG_NEXT_FRAME] = {"next-frame", STEPPER_STAY, GOAL_FRAME},
    [DEBUG_REVERSE_CONTINUE] = {"reverse-continue", STEPPER_REVERSE_CONTINUE},
    [DEBUG_REVERSE_STEP] = {"reverse-step", STEPPER_REVERSE_STEP},
    [DEBUG_REVERSE_NEXT] = {"reverse-next", STEPPER_REVERSE_NEXT},
    [DEBUG_REVERSE_FINISH] = {"reverse-finish", STEPPER_REVERSE_FINISH},
    [DEBUG_PAUSE] = {"pause"},
    [DEBUG_DETACH] = {"detach"},
    [DEBUG_KILL] = {"kill"},
};

enum debug_action debug_action_named(const char *name)
{
    enum debug_action action = 0;
    while (action < DEBUG_ACTION_COUNT && strcasecmp(actions[action].name, name) != 0)
        action++;
    return action;
}

static bool reaches_goal(const struct debugger *debugger, const struct hold *hold)
{
    if (session_goal_mark(debugger))
        return hold->report.marks & session_goal_mark(debugger);
    if (debugger->goal == GOAL_DISPATCH)
        return hold_is_dispatch(hold);
    return debugger->goal == GOAL_CALL && (!debugger->goal_tid || debugger->goal_tid == hold->tid ||
                                           !process_is_running((pid_t)debugger->goal_tid));
}

static void try_breakpoints(struct debugger *debugger, struct hold *hold, enum phase phase,
                            const char *other_reason)
{
    AUTO(buffer_free) struct buffer details = {0};
    const struct breakpoint *breakpoint = breakpoints_try(debugger, hold, phase, &details);
    if (breakpoint || other_reason)
        stop_at_call(debugger, breakpoint ? "breakpoint" : other_reason, breakpoint,
                     buffer_text(&details));
}

static void pass_return(struct debugger *debugger, struct hold *hold)
{
    bool is_wanted = debugger->goal == GOAL_RETURN && debugger->goal_tid == hold->tid;
    if (is_wanted)
        hold_start_call(hold);
    // The other threads go on meanwhile, since the call may be waiting for them.
    if (hold->awaits_report) {
        dispatch_free(debugger, &hold->dispatch);
        debugger->held = NULL;
        return;
    }
    hold->phase = PHASE_DONE;
    if (hold->report.moment == STOP_AFTER_CALL && !session_is_capture(debugger))
        try_breakpoints(debugger, hold, PHASE_RETURN, is_wanted ? "step" : NULL);
}

static void pass_phase(struct debugger *debugger, struct hold *hold)
{
    enum phase phase = hold->phase;
    struct dispatch *dispatch = &hold->dispatch;
    if (phase < PHASE_RETURN)
        hold->phase = hold_is_dispatch(hold) ? phase + 1 : PHASE_RETURN;
    if (phase == PHASE_CALL)
        try_breakpoints(debugger, hold, phase,
                        debugger->pause_since_ns       ? "pause"
                        : reaches_goal(debugger, hold) ? "step"
                                                       : NULL);
    else if (phase == PHASE_CHECK || phase == PHASE_RESULT)
        try_breakpoints(debugger, hold, phase, NULL);
    else if (phase == PHASE_LINES && !dispatch->is_replayed &&
             dispatch_has_line_breakpoints(debugger, hold))
        kernel_run_to_breakpoint(debugger);
    else if (phase == PHASE_RETURN)
        pass_return(debugger, hold);
    else if (phase == PHASE_DONE)
        holds_release(debugger, hold);
}

static void advance_held(struct debugger *debugger, struct hold *hold)
{
    enum stepper_motion motion = debugger->motion;
    debugger->motion = STEPPER_STAY;
    if (hold->dispatch.stepper) {
        if (motion != STEPPER_STAY && kernel_move(debugger, motion))
            return;
        dispatch_leave(debugger, &hold->dispatch);
        hold->dispatch.is_replayed = true;
    } else if (debugger->goal == GOAL_KERNEL && hold_is_dispatch(hold) &&
               hold->phase > PHASE_CALL && !hold->dispatch.is_postponed) {
        kernel_step_in(debugger);
    } else {
        pass_phase(debugger, hold);
    }
}

static void end_session(struct debugger *debugger, int exit_status, const char *how)
{
    AUTO(buffer_free) struct buffer text = {0};
    buffer_append_text(&text, how);
    breakpoints_explain_unused(debugger, &text);
    control_leave(debugger, false);
    stop_for_good(debugger, exit_status, text.data);
}

static void take_exit(struct debugger *debugger)
{
    struct program *program = &debugger->program;
    if (program->has_failed) {
        struct error failure = program->failure;
        control_leave(debugger, false);
        stop_for_failure(debugger, &failure);
        return;
    }
    program_survey(debugger);
    const struct run *run = model_run(debugger->model);
    const char *status = run_fact(run, "exit_status");
    const char *signal = run_fact(run, "exit_signal");
    bool is_gone = status || !process_is_running(program->pid);
    AUTO(buffer_free) struct buffer text = {0};
    if (is_gone && !signal && !program->is_past_exit) {
        program->is_past_exit = true;
        const struct breakpoint *breakpoint = breakpoints_try(debugger, NULL, PHASE_EXIT, &text);
        if (breakpoint) {
            holds_release_all(debugger);
            stop_at_exit(debugger, breakpoint, buffer_text(&text));
            return;
        }
    }
    if (signal)
        buffer_format(&text, "The program was ended by a signal: %s.", signal);
    else if (status)
        buffer_format(&text, "The program exited with status %s.", status);
    else
        buffer_append_text(&text, is_gone ? "The program has exited."
                                          : "The recorder has ended, and the program runs on.");
    if (is_gone && !model_objects(debugger->model)->processes.count)
        buffer_append_text(&text, "\nNo call of it was seen. OpenGL's need --opengl, and a wrapper "
                                  "must not clear the environment.");
    end_session(debugger, status ? (int)strtol(status, NULL, 10) : -1, text.data);
}

static void press_pause(struct debugger *debugger)
{
    struct program *program = &debugger->program;
    int64_t since_ns = debugger->pause_since_ns;
    if (!since_ns || program->interrupted_ns == since_ns)
        return;
    breakpoints_arm(debugger);
    if (clock_now_ns() - since_ns < PAUSE_PATIENCE_NS || !program->tracers.count)
        return;
    program->interrupted_ns = since_ns;
    // The latest to make its first call is the likeliest to be more than a wrapper.
    for (size_t index = program->tracers.count; index-- > 0;) {
        const struct tracer *tracer = program->tracers.items[index];
        if (process_is_running(tracer->pid)) {
            tracer_interrupt(tracer, tracer->pid);
            return;
        }
    }
}

static struct hold *next_ready(const struct debugger *debugger)
{
    FOR_EACH (hold, &debugger->holds.all)
        if (!(*hold)->awaits_report && !(*hold)->is_released)
            return *hold;
    return NULL;
}

static bool advance_program(struct debugger *debugger)
{
    struct tracer *trapped = program_trapped(debugger);
    if (trapped && (trapped->trap.signal.si_signo || debugger->pause_since_ns)) {
        debugger->trapped = trapped;
        stop_at_trap(debugger, trapped);
    } else if (trapped) {
        tracer_release(trapped);
    } else if (program_has_ended(&debugger->program)) {
        take_exit(debugger);
    } else if (!(debugger->held = next_ready(debugger))) {
        press_pause(debugger);
        if (clock_now_ns() - debugger->program.surveyed_ns > SURVEY_INTERVAL_NS)
            program_survey(debugger);
        // Waiting for the recorder may have brought news.
        return next_ready(debugger) || program_has_ended(&debugger->program) ||
               program_trapped(debugger);
    }
    return true;
}

bool control_advance(struct debugger *debugger)
{
    holds_sweep(debugger);
    if (debugger->status.state == DEBUG_AT_HOST && program_has_ended(&debugger->program) &&
        !debugger->program.is_past_exit &&
        !(debugger->held && debugger->held->dispatch.has_snapshot))
        take_exit(debugger);
    if (debugger->status.state != DEBUG_RUNNING)
        return false;
    if (debugger->held)
        advance_held(debugger, debugger->held);
    else if (!session_is_capture(debugger))
        return advance_program(debugger);
    else if (!capture_hold_next(debugger))
        end_session(debugger, -1, "The capture has no further snapshot.");
    return true;
}

void control_leave(struct debugger *debugger, bool kills)
{
    debugger->trapped = NULL;
    program_leave(debugger, kills);
    holds_release_all(debugger);
    holds_sweep(debugger);
}

static bool start(struct debugger *debugger, enum goal goal, struct error *error)
{
    if (debugger->target.pid && debugger->status.state != DEBUG_READY)
        return fail_with_remedy(error, "`continue` lets it go on",
                                "a process that was attached to cannot be started again");
    control_leave(debugger, true);
    breakpoints_arm(debugger); // so that no hit of the last run is counted later
    FOR_EACH (breakpoint, &debugger->breakpoints.all)
        breakpoint->hits = 0;
    signatures_free(&debugger->signatures);
    opengl_session_free(&debugger->opengl);
    events_forget_warnings(&debugger->events);
    map_free(&debugger->breakpoints.lineless_kernels);
    debugger->breakpoints.lineless_kernels = (struct map){0};
    files_reload(debugger);
    debugger->next_snapshot = 0;
    debugger->goal_tid = 0;
    debugger->goal = goal;
    // There is nothing to see in a capture that is run through without a stop.
    if (session_is_capture(debugger) && goal == GOAL_NONE && !debugger->breakpoints.all.count)
        debugger->goal = GOAL_KERNEL;
    breakpoints_arm(debugger);
    if (session_is_capture(debugger) || program_start(debugger, error)) {
        stop_running(debugger);
        return true;
    }
    stop_for_good(debugger, -1, "The program could not be started.");
    return false;
}

bool control_attach(struct debugger *debugger, struct error *error)
{
    if (!start(debugger, GOAL_NONE, error))
        return false;
    debugger->pause_since_ns = clock_now_ns();
    return true;
}

static bool leave(struct debugger *debugger, bool kills, struct error *error)
{
    if (debugger->status.state == DEBUG_READY || debugger->status.state == DEBUG_ENDED)
        return fail(error, "the program is not being run");
    pid_t pid = debugger->program.pid;
    control_leave(debugger, kills);
    AUTO_FREE char *text = !pid    ? memory_copy_text("Left the capture's dispatch.")
                           : kills ? memory_format("Killed process %d.", pid)
                                   : memory_format("Detached from process %d, which runs on.", pid);
    stop_for_good(debugger, pid && kills ? 128 + SIGKILL : -1, text);
    return true;
}

static bool resume(struct debugger *debugger, enum debug_action number, struct error *error)
{
    const struct action *action = &actions[number];
    const struct hold *hold = debugger->held;
    bool is_in_kernel = debugger->status.state == DEBUG_IN_KERNEL;
    if (!is_in_kernel && action->motion >= STEPPER_REVERSE_CONTINUE)
        return fail_with_remedy(error,
                                "stop inside one with `break KERNEL:LINE`, or `step` into it",
                                "only a kernel can be run backwards");
    if (!is_in_kernel && number == DEBUG_FINISH &&
        (!hold || !hold_is_before_call(hold) || session_is_capture(debugger)))
        return fail(error, "the program is not stopped before a call");
    debugger->motion = is_in_kernel ? action->motion : STEPPER_STAY;
    debugger->goal = debugger->motion == STEPPER_STAY ? action->goal : GOAL_NONE;
    debugger->goal_tid = hold && !session_is_capture(debugger) ? hold->tid : 0;
    if (!is_in_kernel && number == DEBUG_STEP && hold && hold_is_dispatch(hold) &&
        (hold_is_before_call(hold) || hold->dispatch.has_snapshot))
        debugger->goal = GOAL_KERNEL;
    if (debugger->trapped)
        tracer_release(TAKE(debugger->trapped));
    stop_running(debugger);
    return true;
}

bool control_act(struct debugger *debugger, enum debug_action action, struct error *error)
{
    enum debug_state state = debugger->status.state;
    if ((unsigned)action >= DEBUG_ACTION_COUNT)
        return fail(error, "there is no such action");
    if (action == DEBUG_DETACH || action == DEBUG_KILL)
        return leave(debugger, action == DEBUG_KILL, error);
    if (action == DEBUG_RUN)
        return start(debugger, GOAL_NONE, error);
    if ((action == DEBUG_NEXT_DRAW || action == DEBUG_NEXT_FRAME) &&
        !debugger->target.traces_opengl)
        return fail_with_remedy(error, "start the debugger with --opengl", "OpenGL is not traced");
    if (state == DEBUG_RUNNING)
        return fail_with_remedy(error, "pause it first", "the program is running");
    if (state == DEBUG_ENDED)
        return fail_with_remedy(error, debugger->target.pid ? "" : "start it again with `run`",
                                "the program is no longer being run");
    if (state != DEBUG_READY || actions[action].motion >= STEPPER_FINISH)
        return resume(debugger, action, error);
    bool enters = action == DEBUG_STEP && session_is_capture(debugger);
    return start(debugger, enters ? GOAL_KERNEL : actions[action].goal, error);
}
