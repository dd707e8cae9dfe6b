// A capture in the place of a program: its snapshots are its dispatches.
#include "debug/control.h"
#include "model/snapshots.h"

static void describe_call(struct debugger *debugger, const struct recorded_snapshot *recorded,
                          struct hold *hold)
{
    struct stop_report *report = &hold->report;
    const struct device_command *command = recorded->command;
    report->moment = STOP_BEFORE_CALL;
    report->status = NO_STATUS;
    report->kernel_number = debugger->next_snapshot;
    snprintf(report->kernel, sizeof report->kernel, "%s", recorded->kernel);
    snprintf(report->function, sizeof report->function, "%s",
             command ? command->operation->function->name : "clEnqueueNDRangeKernel");
    if (!command)
        return;
    hold->pid = (pid_t)GREATER(command->operation->process->pid, 0);
    hold->tid = (pid_t)command->operation->tid;
    hold->dispatch.call_id = command->call_id;
}

bool capture_hold_next(struct debugger *debugger)
{
    const struct recorded_snapshots *snapshots = model_snapshots(debugger->model);
    while (debugger->next_snapshot < snapshots->all.count) {
        const struct recorded_snapshot *recorded = &snapshots->all.items[debugger->next_snapshot++];
        if (recorded->is_kept) {
            describe_call(debugger, recorded, debugger->held = holds_add(debugger, -1, 0, 0));
            return true;
        }
    }
    return false;
}

bool capture_load_dispatch(struct debugger *debugger, struct hold *hold, struct error *error)
{
    const struct recorded_snapshot *recorded =
        &model_snapshots(debugger->model)->all.items[hold->report.kernel_number - 1];
    struct dispatch *dispatch = &hold->dispatch;
    dispatch->has_tried_device = true;
    dispatch->has_result = recorded->has_result;
    error_set(&dispatch->device_failure, false, "",
              "the capture does not hold the device's result");
    return model_load_snapshot(debugger->model, recorded, &dispatch->snapshot, error);
}

void capture_read_call(struct debugger *debugger, const struct hold *hold, struct frames *frames)
{
    AUTO(call_reader_close)
    struct call_reader reader = call_reader_open(debugger->model, &FILTER_ALL);
    struct call call;
    bool is_known = call_reader_find(&reader, hold->dispatch.call_id, &call);
    frames_add(frames, (struct frame){hold->report.function,
                                      is_known ? call_reader_arguments(&reader) : ""});
    if (is_known)
        frames_add_stack(frames, debugger->model, call.stack_id);
}

static bool select_dispatch(struct debugger *debugger, void *context, struct error *error)
{
    int64_t number = *(int64_t *)context;
    if (!session_is_capture(debugger))
        return fail_with_remedy(error, "stop at one with `break KERNEL` or `next-dispatch`",
                                "only a capture's dispatches can be chosen freely");
    const struct recorded_snapshots *snapshots = model_snapshots(debugger->model);
    if (number < 1 || (uint64_t)number > snapshots->all.count)
        return fail_with_remedy(error, "`info dispatches` lists them", "there is no dispatch %lld",
                                (long long)number);
    const struct recorded_snapshot *recorded = &snapshots->all.items[number - 1];
    if (!recorded->is_kept)
        return fail_with_remedy(error, recorded->remedy ?: "", "dispatch %lld has no snapshot: %s",
                                (long long)number, recorded->reason ?: "it was not kept");
    if (!control_act(debugger, DEBUG_RUN, error))
        return false;
    debugger->next_snapshot = (size_t)number - 1;
    capture_hold_next(debugger);
    debugger->held->phase = PHASE_CHECK;
    kernel_step_in(debugger);
    return true;
}

bool debugger_select_dispatch(struct debugger *debugger, int64_t number, struct error *error)
{
    return session_call(debugger, select_dispatch, &number, error);
}
