#include "base/clock.h"
#include "base/memory.h"
#include "debug/control.h"
#include "model/calls.h"

#include <fnmatch.h>
#include <libgen.h>

// A stop is not kept waiting longer for the whole dispatch to be replayed.
#define QUICK_COMPARISON_MS 300

// With a dispatch that may be waiting for a user event, before it is postponed.
#define HELD_PATIENCE_NS (2 * NS_PER_SECOND)

// A loop whose every dispatch waits for a user event must not seem to hang.
#define STALLED_PATIENCE_DIVISOR 50

static bool has_stalled(const struct debugger *debugger, const struct hold *hold)
{
    FOR_EACH (name, &debugger->stalled_kernels.entries)
        if (!strcmp(name->data, hold->report.kernel))
            return true;
    return false;
}

static bool ask_for_snapshot(struct debugger *debugger, struct hold *hold,
                             enum stop_request_kind kind, struct snapshot *snapshot,
                             struct error *error)
{
    struct stop_reply reply = {0};
    AUTO_CLOSE int fd = -1;
    int64_t held_patience_ns = LESSER(debugger->target.patience_ns, HELD_PATIENCE_NS) /
                               (has_stalled(debugger, hold) ? STALLED_PATIENCE_DIVISOR : 1);
    struct stop_request request = {
        kind, .words = {debugger->files.given.count > 0, (uint64_t)held_patience_ns}};
    if (hold_ask(debugger, hold, request, &reply, &fd, error))
        return snapshot_map(fd, snapshot, error) && files_supply(&debugger->files, snapshot, error);
    if (kind == ASK_SNAPSHOT && reply.words[0]) {
        intern_text(&debugger->stalled_kernels, hold->report.kernel);
        hold_postpone(debugger, hold, reply.words[0]);
    }
    return false;
}

static bool take_live(struct debugger *debugger, struct hold *hold, struct error *error)
{
    struct snapshot *snapshot = &hold->dispatch.snapshot;
    if (!hold_is_before_call(hold))
        return fail_with_remedy(error, "stop before the next one with `break KERNEL`",
                                "the dispatch has already been handed to the driver");
    if (!ask_for_snapshot(debugger, hold, ASK_SNAPSHOT, snapshot, error))
        return false;
    // Never for a capture, which names files of another machine or of someone else's choosing.
    FOR_EACH (unit, &snapshot->units)
        FOR_EACH (header, &unit->headers)
            files_offer(debugger, header->name, false);
    return true;
}

bool dispatch_take_snapshot(struct debugger *debugger, struct hold *hold, struct error *error)
{
    struct dispatch *dispatch = &hold->dispatch;
    if (!dispatch->has_tried_snapshot) {
        dispatch->has_tried_snapshot = true;
        dispatch->has_snapshot = (session_is_capture(debugger) ? capture_load_dispatch : take_live)(
            debugger, hold, &dispatch->snapshot_failure);
    }
    if (!dispatch->has_snapshot)
        *error = dispatch->snapshot_failure;
    return dispatch->has_snapshot;
}

static bool run_on_device(struct debugger *debugger, struct hold *hold, struct error *error)
{
    char number[24];
    read_memory_free(&debugger->last_read);
    struct snapshot completed = {0};
    if (!hold_finish_call(debugger, hold, error))
        return false;
    if (hold->report.is_failed)
        return fail(error, "the driver refused the dispatch with %s",
                    call_status_text(hold->report.status, number));
    if (!ask_for_snapshot(debugger, hold, ASK_DEVICE_RESULT, &completed, error)) {
        snapshot_free(&completed);
        return false;
    }
    snapshot_free(&hold->dispatch.snapshot);
    hold->dispatch.snapshot = completed;
    return true;
}

bool dispatch_run_on_device(struct debugger *debugger, struct hold *hold)
{
    struct dispatch *dispatch = &hold->dispatch;
    if (!dispatch->has_tried_device &&
        dispatch_take_snapshot(debugger, hold, &dispatch->device_failure) &&
        !session_is_capture(debugger))
        dispatch->has_result = run_on_device(debugger, hold, &dispatch->device_failure);
    dispatch->has_tried_device = true;
    return dispatch->has_result;
}

static void set_interruptible(struct debugger *debugger, struct stepper *stepper)
{
    pthread_mutex_lock(&debugger->lock);
    debugger->interruptible = stepper;
    pthread_mutex_unlock(&debugger->lock);
}

bool dispatch_enter(struct debugger *debugger, struct hold *hold, struct error *error)
{
    struct dispatch *dispatch = &hold->dispatch;
    if (dispatch->stepper)
        return true;
    if (!dispatch_take_snapshot(debugger, hold, error))
        return false;
    // What the checker has found could wreck the program before the user has seen it.
    if (dispatch->check.findings.count && !dispatch->has_tried_device)
        error_set(&dispatch->device_failure, false, "", "the device has not run it yet");
    else if (!dispatch_run_on_device(debugger, hold) && hold->report.is_failed)
        return fail(error, "%s", dispatch->device_failure.message);
    if (!stepper_open(&dispatch->snapshot, &debugger->idle_stepper, &dispatch->stepper, error))
        return false;
    set_interruptible(debugger, dispatch->stepper);
    return true;
}

void dispatch_leave(struct debugger *debugger, struct dispatch *dispatch)
{
    if (!dispatch->stepper)
        return;
    set_interruptible(debugger, NULL);
    stepper_close(TAKE(dispatch->stepper));
    dispatch->is_compared = false;
    breakpoints_drop_watches(&debugger->breakpoints);
}

void dispatch_free(struct debugger *debugger, struct dispatch *dispatch)
{
    dispatch_leave(debugger, dispatch);
    snapshot_free(&dispatch->snapshot);
    replay_result_free(&dispatch->check);
    *dispatch = (struct dispatch){0};
}

void dispatch_compare(struct dispatch *dispatch, bool is_patient)
{
    if (dispatch->is_compared && (!is_patient || dispatch->agreement != AGREEMENT_UNKNOWN))
        return;
    dispatch->is_compared = true;
    struct stepper_comparison comparison = {0};
    struct error failure = dispatch->device_failure;
    bool is_done = dispatch->has_result &&
                   stepper_compare(dispatch->stepper, is_patient ? 0 : QUICK_COMPARISON_MS,
                                   &comparison, &failure);
    dispatch->agreement = is_done ? comparison.agreement : AGREEMENT_UNKNOWN;
    if (is_done)
        snprintf(dispatch->comparison, sizeof dispatch->comparison, "%s", comparison.sentence);
    else
        snprintf(dispatch->comparison, sizeof dispatch->comparison,
                 "Values come from a replay on the host. Its output was not compared with the "
                 "device's: %s.",
                 failure.message);
}

static bool names_kernel(const struct breakpoint *breakpoint, const struct hold *hold)
{
    return breakpoint->pattern && fnmatch(breakpoint->pattern, hold->report.kernel, 0) == 0;
}

static bool find_place(const struct debugger *debugger, const struct hold *hold,
                       const struct breakpoint *breakpoint, struct replay_place *place)
{
    *place = (struct replay_place){breakpoint->file, breakpoint->line};
    return breakpoint->kind == &line_breakpoint && breakpoint->is_enabled &&
           (breakpoint->file ? files_replayed(&debugger->files, &hold->dispatch.snapshot, place)
                             : names_kernel(breakpoint, hold));
}

static uint64_t kernel_key(const struct hold *hold)
{
    return key_in_process((uint64_t)hold->pid, hold->report.kernel_number);
}

// Kernels often lie beside the host code that loads them.
static void offer_host_folders(struct debugger *debugger, const struct hold *hold)
{
    AUTO(frames_free) struct frames frames = {0};
    struct error ignored;
    if (session_is_capture(debugger) || !hold_unwind(debugger, hold, &frames, &ignored))
        return;
    FOR_EACH (frame, &frames.all) {
        AUTO_FREE char *path = frame->file ? memory_copy_text(frame->file) : NULL;
        if (path && *path == '/')
            files_offer_folder(debugger, dirname(path));
    }
}

bool dispatch_has_line_breakpoints(struct debugger *debugger, struct hold *hold)
{
    bool names_file = false;
    if (map_find(&debugger->breakpoints.lineless_kernels, kernel_key(hold)))
        return false;
    FOR_EACH (breakpoint, &debugger->breakpoints.all) {
        if (breakpoint->kind != &line_breakpoint || !breakpoint->is_enabled)
            continue;
        if (names_kernel(breakpoint, hold))
            return true;
        names_file |= breakpoint->file != NULL;
    }
    struct error ignored;
    if (!names_file || !dispatch_take_snapshot(debugger, hold, &ignored))
        return names_file;
    offer_host_folders(debugger, hold);
    struct replay_place place;
    FOR_EACH (breakpoint, &debugger->breakpoints.all)
        if (find_place(debugger, hold, breakpoint, &place))
            return true;
    map_insert(&debugger->breakpoints.lineless_kernels, kernel_key(hold));
    return false;
}

static bool place_line(struct debugger *debugger, struct hold *hold, struct breakpoint *breakpoint,
                       struct replay_place place, struct error *error)
{
    struct replay_place placed;
    if (!stepper_break(hold->dispatch.stepper, breakpoint->id, place, breakpoint->condition,
                       &placed, error))
        return false;
    placed = files_shown(&debugger->files, &hold->dispatch.snapshot, placed);
    free(breakpoint->placed_file);
    breakpoint->placed_file = memory_copy_text(placed.file);
    breakpoint->placed_line = placed.line;
    breakpoint_set_note(breakpoint, NULL);
    return true;
}

size_t dispatch_place_breakpoints(struct debugger *debugger, struct hold *hold,
                                  struct buffer *complaint)
{
    size_t count = 0;
    offer_host_folders(debugger, hold);
    FOR_EACH (breakpoint, &debugger->breakpoints.all) {
        struct replay_place place;
        struct error error;
        if (!find_place(debugger, hold, breakpoint, &place))
            continue;
        if (place_line(debugger, hold, breakpoint, place, &error)) {
            count++;
        } else if (!breakpoint->placed_file &&
                   !(breakpoint->note && !strcmp(breakpoint->note, error.message))) {
            breakpoint_set_note(breakpoint, error.message);
            // Another kernel of the same file may have the line.
            if (!breakpoint->file)
                buffer_format(complaint, "%scannot place breakpoint %lld at %s: %s%s%s",
                              complaint->size ? "\n" : "", (long long)breakpoint->id,
                              breakpoint->place, error.message, *error.remedy ? "\n  remedy: " : "",
                              error.remedy);
        }
    }
    if (!count)
        map_insert(&debugger->breakpoints.lineless_kernels, kernel_key(hold));
    return count;
}

bool dispatch_try_breakpoint(struct debugger *debugger, struct breakpoint *breakpoint,
                             struct error *error)
{
    struct hold *hold = debugger->held;
    struct stepper *stepper = hold ? hold->dispatch.stepper : NULL;
    struct replay_place place;
    if (breakpoint->kind == &watch_breakpoint)
        return stepper ? stepper_watch(stepper, breakpoint->id, breakpoint->frame,
                                       breakpoint->place, error)
                       : fail_with_remedy(error, "stop at a line first, with `break KERNEL:LINE`",
                                          "only a kernel's expressions can be watched");
    if (!stepper || !find_place(debugger, hold, breakpoint, &place) ||
        place_line(debugger, hold, breakpoint, place, error))
        return true;
    // A line that this kernel has is no other's, so then the condition is at fault.
    struct error ignored;
    bool is_ours = !breakpoint->file ||
                   (breakpoint->condition &&
                    stepper_break(stepper, breakpoint->id, place, NULL, &place, &ignored) &&
                    stepper_delete(stepper, breakpoint->id, &ignored));
    breakpoint_set_note(breakpoint, error->message);
    return !is_ours;
}
