// The status that the faces see, and the words for each kind of stop.
#include "base/memory.h"
#include "debug/control.h"
#include "model/calls.h"

static struct debug_status fresh_status(const struct debugger *debugger, enum debug_state state,
                                        const char *reason, const struct breakpoint *breakpoint)
{
    struct debug_status status = {.stop_count =
                                      debugger->status.stop_count + (state != DEBUG_RUNNING),
                                  .entry_count = debugger->status.entry_count,
                                  .state = state,
                                  .reason = reason,
                                  .breakpoint = breakpoint ? breakpoint->id : 0,
                                  .exit_status = -1};
    const struct hold *hold = *reason ? debugger->held : NULL;
    if (hold) {
        status.pid = hold->pid;
        status.tid = hold->tid;
        memcpy(status.kernel, hold->report.kernel, sizeof status.kernel);
    }
    return status;
}

// What the program wrote before it stopped is told before the stop.
static void announce(struct debugger *debugger, struct debug_status *status, const char *message)
{
    snprintf(status->message, sizeof status->message, "%s", message);
    debugger->goal = GOAL_NONE;
    debugger->motion = STEPPER_STAY;
    breakpoints_drop_spent(debugger);
    debugger->holds.page->flags |= STOPS_AT_EVERY_CALL;
    if (status->state == DEBUG_AT_HOST)
        program_survey(debugger);
    program_take_output(debugger);
    if (status->state != DEBUG_IN_KERNEL || status->breakpoint)
        events_add(debugger, status->state == DEBUG_ENDED ? "exit" : "stop", status->pid,
                   status->tid, "%s", message);
    session_publish(debugger, status);
    debugger->pause_since_ns = 0;
    breakpoints_arm(debugger);
}

void stop_running(struct debugger *debugger)
{
    struct debug_status status = fresh_status(debugger, DEBUG_RUNNING, "", NULL);
    debugger->pause_since_ns = 0;
    frames_free(&debugger->kernel_frames);
    read_memory_free(&debugger->last_read);
    opengl_note_resume(&debugger->opengl);
    session_publish(debugger, &status);
    breakpoints_arm(debugger);
}

// The call itself is the innermost frame.
static void read_host_frames(struct debugger *debugger)
{
    struct hold *hold = debugger->held;
    AUTO(buffer_free) struct buffer arguments = {0};
    struct error error;
    frames_free(&debugger->host_frames);
    if (session_is_capture(debugger)) {
        capture_read_call(debugger, hold, &debugger->host_frames);
        return;
    }
    hold_append_arguments(hold, &arguments);
    frames_add(&debugger->host_frames,
               (struct frame){hold->report.function, buffer_text(&arguments)});
    if (!hold_unwind(debugger, hold, &debugger->host_frames, &error))
        events_warn(debugger, "the host's stack is missing", &error);
}

static void append_heading(const struct breakpoint *breakpoint, const char *reason,
                           struct buffer *out)
{
    if (breakpoint)
        buffer_format(out, "%s %lld, ",
                      breakpoint->kind == &watch_breakpoint ? "Watchpoint"
                      : breakpoint->is_temporary            ? "Temporary breakpoint"
                                                            : "Breakpoint",
                      (long long)breakpoint->id);
    else if (!strcmp(reason, "pause"))
        buffer_append_text(out, "Paused ");
    else
        buffer_append_text(out, "Stopped ");
}

static void append_site(const struct debugger *debugger, int64_t pid, int64_t tid,
                        struct buffer *out)
{
    if (debugger->host_frames.site)
        buffer_format(out, "\n  in %s", debugger->host_frames.site);
    if (debugger->host_frames.site && tid != pid)
        buffer_format(out, ", thread %lld", (long long)tid);
}

void stop_at_call(struct debugger *debugger, const char *reason,
                  const struct breakpoint *breakpoint, const char *details)
{
    struct hold *hold = debugger->held;
    const struct stop_report *report = &hold->report;
    bool is_opengl = strcmp(report->api, "opengl") == 0;
    struct debug_status status = fresh_status(debugger, DEBUG_AT_HOST, reason, breakpoint);
    AUTO(buffer_free) struct buffer text = {0};
    char number[24];
    read_host_frames(debugger);
    if (is_opengl)
        opengl_note_stop(debugger, hold);
    append_heading(breakpoint, reason, &text);
    buffer_append_text(&text, report->moment == STOP_AFTER_CALL ? "after " : "before ");
    if (hold_is_dispatch(hold))
        buffer_format(&text, "a dispatch of %s: ", report->kernel);
    buffer_format(&text, "%s(%s)", report->function, debugger->host_frames.all.items->arguments);
    if (report->moment == STOP_AFTER_CALL && report->status != NO_STATUS)
        buffer_format(&text, " %s %s", is_opengl ? "raised" : "returned",
                      call_status_text(report->status, number));
    append_site(debugger, hold->pid, hold->tid, &text);
    buffer_append_text(&text, details);
    announce(debugger, &status, text.data);
}

static void describe_item(const struct dispatch *dispatch, const struct stepper_stop *stop,
                          struct debug_status *status)
{
    status->dimensions = dispatch->snapshot.dimensions;
    for (size_t axis = 0; axis < 3; axis++) {
        status->global_offset[axis] = (int64_t)dispatch->snapshot.global_offset[axis];
        status->global_size[axis] = (int64_t)dispatch->snapshot.global_size[axis];
        status->item[axis] = stop->item[axis];
        status->local_id[axis] = stop->local_id[axis];
        status->group[axis] = stop->group[axis];
    }
}

static const char *reason_for(const struct stepper_stop *stop)
{
    switch (stop->reason) {
    case STEPPER_BREAKPOINT:
        return "breakpoint";
    case STEPPER_WATCHPOINT:
        return "watchpoint";
    case STEPPER_FAULT:
        return "fault";
    case STEPPER_INTERRUPTED:
        return "pause";
    default:
        return "step";
    }
}

// Gives the message.
static char *take_kernel_stop(struct debugger *debugger, const struct stepper_stop *stop,
                              const struct breakpoint *breakpoint, struct debug_status *status)
{
    struct dispatch *dispatch = &debugger->held->dispatch;
    *status = fresh_status(debugger, DEBUG_IN_KERNEL, reason_for(stop), breakpoint);
    describe_item(dispatch, stop, status);
    frames_free(&debugger->kernel_frames);
    for (size_t index = 0; index < stop->frame_count; index++) {
        const struct stepper_frame *frame = &stop->frames[index];
        struct replay_place place =
            files_shown(&debugger->files, &dispatch->snapshot, frame->place);
        frames_add(&debugger->kernel_frames,
                   (struct frame){frame->function, frame->arguments, place.file, place.line});
    }
    struct buffer text = {0};
    const struct frame *top = debugger->kernel_frames.all.items;
    if (breakpoint || stop->reason == STEPPER_INTERRUPTED)
        append_heading(breakpoint, status->reason, &text);
    buffer_format(&text, "%s%s at %s:%lld, work-item %lld,%lld,%lld",
                  !breakpoint && text.size ? "in " : "", top->function, basename(top->file ?: "?"),
                  (long long)top->line, (long long)stop->item[0], (long long)stop->item[1],
                  (long long)stop->item[2]);
    if (*stop->message)
        buffer_format(&text, "\n%s", stop->message);
    return text.data;
}

void stop_in_kernel(struct debugger *debugger, const struct stepper_stop *stop,
                    const struct breakpoint *breakpoint)
{
    struct dispatch *dispatch = &debugger->held->dispatch;
    struct debug_status status;
    AUTO_FREE char *message = take_kernel_stop(debugger, stop, breakpoint, &status);
    if (!dispatch->is_compared) {
        status.entry_count++;
        read_host_frames(debugger);
        program_survey(debugger);
        dispatch_compare(dispatch, false);
    }
    status.agreement = dispatch->agreement;
    memcpy(status.comparison, dispatch->comparison, sizeof status.comparison);
    announce(debugger, &status, message);
}

static void unwind_trap(struct debugger *debugger, pid_t pid, const struct trap *trap,
                        struct frames *frames)
{
    struct error error;
    frames_free(frames);
    if (!host_unwind(&debugger->unwinder,
                     (struct thread_snapshot){pid, trap->tid, 0, trap->registers}, frames, &error))
        events_warn(debugger, "the host's stack is missing", &error);
}

// A handler that only reports a fault and then raises a signal, as LLVM's in a driver does, is not
// what crashed. Its stack shows that it is still running: that leads to the place of the fault.
static const struct trap *read_crash(struct debugger *debugger, const struct tracer *tracer)
{
    struct frames *frames = &debugger->host_frames;
    AUTO(frames_free) struct frames faulted = {0};
    unwind_trap(debugger, tracer->pid, &tracer->trap, frames);
    if (tracer->trap.signal.si_signo && tracer->caught.tid == tracer->trap.tid)
        unwind_trap(debugger, tracer->pid, &tracer->caught, &faulted);
    for (size_t index = 1; faulted.all.count && index < frames->all.count; index++) {
        const struct frame *frame = &frames->all.items[index];
        if (!strcmp(frame->function, faulted.all.items->function) &&
            frame->line == faulted.all.items->line) {
            frames_free(frames);
            *frames = faulted;
            faulted = (struct frames){0};
            return &tracer->caught;
        }
    }
    return &tracer->trap;
}

void stop_at_trap(struct debugger *debugger, const struct tracer *tracer)
{
    const struct trap *trap = read_crash(debugger, tracer);
    int number = trap->signal.si_signo;
    struct debug_status status =
        fresh_status(debugger, DEBUG_AT_HOST, number ? "crash" : "pause", NULL);
    status.pid = tracer->pid;
    status.tid = trap->tid;
    AUTO(buffer_free) struct buffer text = {0};
    if (number)
        buffer_format(&text, "The program has crashed with SIG%s, %s", sigabbrev_np(number),
                      sigdescr_np(number));
    else
        buffer_append_text(&text, "Paused, and not before a call");
    if ((number == SIGSEGV || number == SIGBUS) && trap->signal.si_code > 0)
        buffer_format(&text, ", at address 0x%llx", (unsigned long long)trap->signal.si_addr);
    append_site(debugger, tracer->pid, trap->tid, &text);
    announce(debugger, &status, text.data);
}

void stop_at_exit(struct debugger *debugger, const struct breakpoint *breakpoint,
                  const char *details)
{
    struct debug_status status = fresh_status(debugger, DEBUG_AT_HOST, "exit", breakpoint);
    status.pid = status.tid = debugger->program.pid;
    AUTO_FREE char *text = memory_format("Breakpoint %lld, at the program's exit%s",
                                         (long long)breakpoint->id, details);
    announce(debugger, &status, text);
}

void stop_for_failure(struct debugger *debugger, const struct error *failure)
{
    struct debug_status status = fresh_status(debugger, DEBUG_AT_HOST, "failure", NULL);
    struct dispatch *dispatch = debugger->held ? &debugger->held->dispatch : NULL;
    struct stepper_stop stop;
    struct error ignored;
    if (!dispatch) {
        status.state = DEBUG_ENDED;
    } else if (dispatch->stepper && dispatch->is_compared &&
               stepper_move(dispatch->stepper, STEPPER_STAY, &stop, &ignored)) {
        free(take_kernel_stop(debugger, &stop, NULL, &status));
        status.reason = "failure";
        status.agreement = dispatch->agreement;
        memcpy(status.comparison, dispatch->comparison, sizeof status.comparison);
    } else {
        dispatch_leave(debugger, dispatch);
        read_host_frames(debugger);
    }
    AUTO_FREE char *text = memory_format("%s%s%s", failure->message,
                                         *failure->remedy ? "\n  remedy: " : "", failure->remedy);
    announce(debugger, &status, text);
}

void stop_for_good(struct debugger *debugger, int exit_status, const char *message)
{
    struct debug_status status = fresh_status(debugger, DEBUG_ENDED, "", NULL);
    status.exit_status = exit_status;
    read_memory_free(&debugger->last_read);
    opengl_note_resume(&debugger->opengl);
    frames_free(&debugger->kernel_frames);
    frames_free(&debugger->host_frames);
    announce(debugger, &status, message);
}
