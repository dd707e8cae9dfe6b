// Run control inside a kernel.
#include "base/memory.h"
#include "debug/control.h"
#include "debug/elements.h"

#include <fnmatch.h>

// For a stop of our own: the user's ids are positive.
#define FINDING_BREAKPOINT INT32_MAX

bool kernel_move(struct debugger *debugger, enum stepper_motion motion)
{
    struct stepper *stepper = debugger->held->dispatch.stepper;
    bool is_reverse = motion >= STEPPER_REVERSE_CONTINUE;
    for (;; motion = is_reverse ? STEPPER_REVERSE_CONTINUE : STEPPER_CONTINUE) {
        struct stepper_stop stop;
        struct error error;
        if (!stepper_move(stepper, debugger->pause_since_ns ? STEPPER_STAY : motion, &stop,
                          &error)) {
            stop_for_failure(debugger, &error);
            return true;
        }
        if (stop.reason == STEPPER_FINISHED)
            return false;
        if (stop.reason == STEPPER_MOVED && debugger->pause_since_ns)
            stop.reason = STEPPER_INTERRUPTED;
        bool is_hit = stop.reason == STEPPER_BREAKPOINT || stop.reason == STEPPER_WATCHPOINT;
        struct breakpoint *breakpoint =
            is_hit ? breakpoints_find(&debugger->breakpoints, stop.id) : NULL;
        bool runs_freely = motion <= STEPPER_CONTINUE || motion == STEPPER_REVERSE_CONTINUE;
        if (!breakpoint || breakpoint_hit(breakpoint) || !runs_freely) {
            stop_in_kernel(debugger, &stop, breakpoint);
            return true;
        }
    }
}

bool kernel_run_to_breakpoint(struct debugger *debugger)
{
    struct hold *hold = debugger->held;
    AUTO(buffer_free) struct buffer complaint = {0};
    struct error error;
    if (!dispatch_enter(debugger, hold, &error)) {
        if (hold->report.is_failed)
            return false;
        AUTO_FREE char *what =
            memory_format("a dispatch of %s ran without its breakpoints", hold->report.kernel);
        if (!hold->dispatch.is_postponed)
            events_warn(debugger, what, &error);
        FOR_EACH (breakpoint, &debugger->breakpoints.all)
            if (breakpoint->kind == &line_breakpoint && !breakpoint->placed_file &&
                (!breakpoint->pattern || !fnmatch(breakpoint->pattern, hold->report.kernel, 0)))
                breakpoint_set_note(breakpoint, error.message);
        return false;
    }
    size_t count = dispatch_place_breakpoints(debugger, hold, &complaint);
    if (complaint.size) {
        // The user may mend the breakpoint, and then has this dispatch still ahead.
        hold->phase = PHASE_LINES;
        error_set(&error, false, "", "%s", complaint.data);
        stop_for_failure(debugger, &error);
        return true;
    }
    if (count && kernel_move(debugger, STEPPER_RUN))
        return true;
    dispatch_leave(debugger, &hold->dispatch);
    return false;
}

static bool go_to_finding(const struct dispatch *dispatch, struct stepper_stop *stop,
                          struct error *error)
{
    const struct replay_actor *actor = &dispatch->check.findings.items->actor;
    AUTO_FREE char *condition = memory_format(
        "get_global_id(0) == %lld && get_global_id(1) == %lld && get_global_id(2) == %lld",
        (long long)actor->item[0], (long long)actor->item[1], (long long)actor->item[2]);
    struct replay_place placed;
    bool is_there = stepper_break(dispatch->stepper, FINDING_BREAKPOINT, actor->place, condition,
                                  &placed, error) &&
                    stepper_move(dispatch->stepper, STEPPER_RUN, stop, error);
    return stepper_delete(dispatch->stepper, FINDING_BREAKPOINT, error) && is_there;
}

static bool enter(struct debugger *debugger, struct stepper_stop *stop, struct error *error)
{
    struct hold *hold = debugger->held;
    AUTO(buffer_free) struct buffer complaint = {0};
    bool is_new = !hold->dispatch.stepper;
    if (!dispatch_enter(debugger, hold, error))
        return false;
    struct error failure;
    if (is_new && hold->dispatch.check.findings.count &&
        !go_to_finding(&hold->dispatch, stop, &failure))
        events_warn(debugger, "cannot go to the finding", &failure);
    if (is_new)
        dispatch_place_breakpoints(debugger, hold, &complaint);
    if (complaint.size)
        events_add(debugger, "note", 0, 0, "%s", complaint.data);
    return stepper_move(hold->dispatch.stepper, STEPPER_STAY, stop, error);
}

void kernel_step_in(struct debugger *debugger)
{
    struct stepper_stop stop;
    struct error error;
    if (enter(debugger, &stop, &error))
        stop_in_kernel(debugger, &stop, NULL);
    else if (!debugger->held->dispatch.is_postponed)
        stop_for_failure(debugger, &error);
}

bool kernel_require(struct debugger *debugger, struct error *error)
{
    struct stepper_stop stop;
    if (debugger->status.state == DEBUG_IN_KERNEL)
        return true;
    if (debugger->status.state != DEBUG_AT_HOST || !debugger->held ||
        !hold_is_dispatch(debugger->held))
        return fail_with_remedy(error, "stop inside one with `break KERNEL:LINE`",
                                "the program is not stopped in a kernel");
    if (!enter(debugger, &stop, error)) {
        dispatch_leave(debugger, &debugger->held->dispatch);
        return false;
    }
    stop_in_kernel(debugger, &stop, NULL);
    return true;
}

static bool select_item(struct debugger *debugger, void *item, struct error *error)
{
    struct stepper_stop stop;
    if (!kernel_require(debugger, error) ||
        !stepper_select(debugger->held->dispatch.stepper, item, &stop, error))
        return false;
    stop_in_kernel(debugger, &stop, NULL);
    return true;
}

bool debugger_select_item(struct debugger *debugger, const int64_t item[3], struct error *error)
{
    return session_call(debugger, select_item, (void *)item, error);
}

struct search {
    int64_t frame;
    const char *subject;
};

// As in Buffer#3+68, or Buffer#3[17] in the elements that the kernel takes it as.
static bool find_byte_writer(struct debugger *debugger, const char *subject,
                             struct stepper_stop *stop, struct error *error)
{
    const struct dispatch *dispatch = &debugger->held->dispatch;
    size_t length = strcspn(subject, "+[ ");
    const char *rest = subject + length + strspn(subject + length, " ");
    char *end = NULL;
    uint64_t number = *rest ? strtoull(rest + 1, &end, 0) : 0;
    if (!end || end == rest + 1 || strcmp(end, *rest == '[' ? "]" : "") != 0)
        return fail(error,
                    "say which bytes, as in Buffer#3+68, or which element, as in Buffer#3[17]");
    const kernel_signature *signature;
    if (!signatures_of_dispatch(debugger, debugger->held, &signature, error))
        return false;
    for (size_t index = 0; index < LESSER(signature->count, dispatch->snapshot.arguments.count);
         index++) {
        const struct snapshot_argument *argument = &dispatch->snapshot.arguments.items[index];
        if (argument->kind != SNAPSHOT_BUFFER && argument->kind != SNAPSHOT_IMAGE)
            continue;
        const char *name = dispatch->snapshot.memories.items[argument->memory].name;
        struct element element;
        size_t size = argument->kind == SNAPSHOT_IMAGE ? (size_t)argument->image.pixel_bytes
                      : element_named(signature->items[index].element, &element)
                          ? element.size_bytes
                          : 1;
        uint64_t offset = (*rest == '[' ? number * size : number) - argument->offset_bytes;
        if (strlen(name) == length && !strncasecmp(name, subject, length) &&
            offset < argument->size_bytes)
            return stepper_find_byte_writer(dispatch->stepper, (int64_t)index, offset,
                                            *rest == '[' ? size : 1, stop, error);
    }
    return fail_with_remedy(error, "`info arguments` lists what it was given",
                            "%s is in no argument of this dispatch", subject);
}

// A helper function does not see the kernel's buffers, but the user means them there too.
static bool find_element_writer(struct debugger *debugger, int64_t frame, const char *expression,
                                struct stepper_stop *stop, struct error *error)
{
    struct stepper *stepper = debugger->held->dispatch.stepper;
    struct stepper_value value;
    struct error ignored;
    for (int64_t outer = frame; outer >= 0 && (size_t)outer < debugger->kernel_frames.all.count;
         outer++)
        if (stepper_print(stepper, outer, expression, 0, &value, &ignored))
            return stepper_find_writer(stepper, outer, expression, stop, error);
    return stepper_find_writer(stepper, frame, expression, stop, error);
}

static bool find_writer(struct debugger *debugger, void *context, struct error *error)
{
    const struct search *search = context;
    const char *subject = search->subject + strspn(search->subject, " ");
    if (!*subject)
        return fail(error, "name an element, as in `who out[17]`, or say `who nan`");
    if (!kernel_require(debugger, error))
        return false;
    struct stepper *stepper = debugger->held->dispatch.stepper;
    struct stepper_stop stop;
    bool is_nan = !strncasecmp(subject, "nan", 3) && (!subject[3] || subject[3] == ' ');
    if (!(is_nan ? stepper_find_nan(stepper, search->frame, subject + 3 + strspn(subject + 3, " "),
                                    &stop, error)
          : strchr(subject, '#')
              ? find_byte_writer(debugger, subject, &stop, error)
              : find_element_writer(debugger, search->frame, subject, &stop, error)))
        return false;
    stop_in_kernel(debugger, &stop, NULL);
    return true;
}

bool debugger_find_writer(struct debugger *debugger, int64_t frame, const char *subject,
                          struct error *error)
{
    return session_call(debugger, find_writer, &(struct search){frame, subject}, error);
}
