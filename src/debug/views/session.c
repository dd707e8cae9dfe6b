// The session itself: its breakpoints, its events, and where the program stands.
#include "base/process.h"
#include "cpu/procfs.h"
#include "debug/views/views.h"
#include "model/snapshots.h"

static const struct column breakpoint_columns[] = {
    {"id", COLUMN_INTEGER, "The breakpoint"},
    {"kind", COLUMN_TEXT, "call, kernel, line, watch, display, or the word that made it"},
    {"place", COLUMN_TEXT, "As it was given"},
    {"condition", COLUMN_TEXT, "It stops only where this holds"},
    {"is_enabled", COLUMN_INTEGER, "1 or 0"},
    {"hits", COLUMN_COUNT, "In this run, ignored ones included"},
    {"ignore", COLUMN_COUNT, "Further hits that it lets pass"},
    {"file", COLUMN_TEXT, "Where a line breakpoint was placed", true},
    {"line", COLUMN_INTEGER, "The line that it was placed at"},
    {"note", COLUMN_TEXT, "Why it has not been placed"},
    {"is_temporary", COLUMN_INTEGER, "1 where its first stop deletes it", true},
};

static bool fill_breakpoints(struct debugger *debugger,
                             UNUSED const struct debug_question *question, struct table *table,
                             UNUSED struct error *error)
{
    breakpoints_arm(debugger);
    FOR_EACH (item, &debugger->breakpoints.all)
        TABLE_ADD(table, cell_integer(item->id), cell_text(item->kind->name),
                  cell_text(item->place), cell_text(item->condition),
                  cell_integer(item->is_enabled), cell_integer(item->hits),
                  cell_integer(item->ignore_count), cell_text(item->placed_file),
                  cell_positive(item->placed_line), cell_text(item->note),
                  cell_integer(item->is_temporary));
    return true;
}

DEFINE_DEBUG_VIEW(breakpoints, "Breakpoints and watchpoints, with their hits", breakpoint_columns,
                  fill_breakpoints);

static const struct column event_columns[] = {
    {"number", COLUMN_INTEGER, "Counts from 0", true},
    {"time_ns", COLUMN_TIME, "When the debugger learned of it, since the session began"},
    {"kind", COLUMN_TEXT,
     "start, thread, library, build, stdout, stderr, signal, stop, note or exit"},
    {"pid", COLUMN_INTEGER, "Process", true},
    {"tid", COLUMN_INTEGER, "Thread"},
    {"text", COLUMN_TEXT, "What happened, or what was written"},
};

// False after the last. A copy, since the consumer may be slow and must not hold up the program.
static bool copy_event(struct debugger *debugger, uint64_t *number, struct debug_event *event)
{
    const struct events *events = &debugger->events;
    pthread_mutex_lock(&debugger->lock);
    *number = GREATER(*number, events->dropped_count);
    bool exists = *number - events->dropped_count < events->kept.count;
    if (exists) {
        *event = events->kept.items[*number - events->dropped_count];
        event->text = memory_copy_text(event->text);
    }
    pthread_mutex_unlock(&debugger->lock);
    return exists;
}

static bool fill_events(struct debugger *debugger, const struct debug_question *question,
                        struct table *table, UNUSED struct error *error)
{
    uint64_t end = debugger_status(debugger).event_count;
    uint64_t wanted = (uint64_t)question->first;
    int64_t count = 0;
    struct debug_event event;
    for (uint64_t number = wanted; number < end && copy_event(debugger, &number, &event);
         wanted = ++number) {
        AUTO_FREE char *text = event.text;
        if (number > wanted)
            table_note(table, "%llu older events were dropped to save memory",
                       (unsigned long long)(number - wanted));
        if (question->subject && strcasecmp(question->subject, event.kind) != 0)
            continue;
        if (!TABLE_ADD(table, cell_integer((int64_t)number), cell_integer(event.time_ns),
                       cell_text(event.kind), cell_positive(event.pid), cell_positive(event.tid),
                       cell_text(text)) ||
            ++count == question->count)
            break;
    }
    return true;
}

DEFINE_DEBUG_VIEW(events, "Threads, libraries, builds, output, signals and the exit; or one kind",
                  event_columns, fill_events, true);

static const struct column stack_columns[] = {
    {"frame", COLUMN_INTEGER, "0 is the innermost"},
    {"function", COLUMN_TEXT, "Its function"},
    {"arguments", COLUMN_TEXT, "Of a kernel's function, or of the API call"},
    {"file", COLUMN_TEXT, "Its source"},
    {"line", COLUMN_INTEGER, "The line there"},
    {"module", COLUMN_TEXT, "The program or library", true},
    {"is_kernel", COLUMN_INTEGER, "1 for a frame of the replay", true},
    {"is_site", COLUMN_INTEGER, "1 for the innermost in the program's own code", true},
};

static void add_frames(const struct frames *frames, size_t first, bool is_kernel,
                       struct table *table)
{
    FOR_EACH (frame, &frames->all)
        TABLE_ADD(table, cell_integer((int64_t)first++), cell_text(frame->function),
                  cell_text(frame->arguments), cell_text(frame->file), cell_positive(frame->line),
                  cell_text(frame->module), cell_integer(is_kernel), cell_integer(frame->is_site));
}

static bool fill_stack(struct debugger *debugger, UNUSED const struct debug_question *question,
                       struct table *table, struct error *error)
{
    if (!session_is_stopped(debugger))
        return fail(error, "there is no stack: the program is not stopped");
    add_frames(&debugger->kernel_frames, 0, true, table);
    add_frames(&debugger->host_frames, debugger->kernel_frames.all.count, false, table);
    return true;
}

DEFINE_DEBUG_VIEW(stack, "The kernel's frames, then the API call, then the host's", stack_columns,
                  fill_stack);

static bool fill_call_stack(struct debugger *debugger, const struct debug_question *question,
                            struct table *table, struct error *error)
{
    struct model *model;
    AUTO(frames_free) struct frames frames = {0};
    if (!program_model(debugger, &model, error))
        return false;
    frames_add_stack(&frames, model, strtoll(question->subject ?: "0", NULL, 10));
    add_frames(&frames, 0, false, table);
    return frames.all.count ||
           fail(error, "give a stack_id from `info history`, `info memory` or `info leaks`");
}

DEFINE_DEBUG_VIEW(call_stack, "The stack of an earlier call, by its stack_id", stack_columns,
                  fill_call_stack);

static const struct column thread_columns[] = {
    {"pid", COLUMN_INTEGER, "Process"},
    {"tid", COLUMN_INTEGER, "Thread"},
    {"name", COLUMN_TEXT, "Its name"},
    {"state", COLUMN_TEXT, "Running or waiting; or the call that the debugger holds it at"},
};

static void add_thread(const struct debugger *debugger, pid_t pid, pid_t tid, struct table *table)
{
    struct thread_status status;
    if (!procfs_read_status(pid, tid, &status))
        return;
    AUTO_FREE char *held = NULL;
    FOR_EACH (hold, &debugger->holds.all)
        if ((*hold)->tid == tid && !(*hold)->awaits_report && !(*hold)->is_released &&
            !(*hold)->report.postponed && !held)
            held = memory_format("%s %s %s", *hold == debugger->held ? "stopped" : "held",
                                 hold_is_before_call(*hold) ? "before" : "after",
                                 (*hold)->report.function);
    const char *state = debugger->trapped && debugger->trapped->trap.tid == tid ? "stopped"
                        : status.is_runnable                                    ? "running"
                                                                                : "waiting";
    TABLE_ADD(table, cell_integer(pid), cell_integer(tid), cell_text(status.name),
              cell_text(held ?: state));
}

static bool fill_threads(struct debugger *debugger, UNUSED const struct debug_question *question,
                         struct table *table, UNUSED struct error *error)
{
    if (!debugger->program.pid)
        return true;
    AUTO(array_free)
    struct pid_list pids = procfs_list_family(debugger->program.pid, debugger->target.command);
    FOR_EACH (pid, &pids) {
        AUTO(array_free) struct pid_list tids = process_threads(*pid);
        FOR_EACH (tid, &tids)
            add_thread(debugger, *pid, *tid, table);
    }
    return true;
}

DEFINE_DEBUG_VIEW(threads, "The program's threads", thread_columns, fill_threads);

static const struct column dispatch_columns[] = {
    {"number", COLUMN_INTEGER, "For `dispatch NUMBER`"},
    {"kernel", COLUMN_TEXT, "Kernel function"},
    {"dispatch", COLUMN_INTEGER, "Counts that kernel's dispatches, from 1"},
    {"global_size", COLUMN_TEXT, "Work-items"},
    {"local_size", COLUMN_TEXT, "Work-group size; NULL where the driver chose"},
    {"reason", COLUMN_TEXT, "Why it cannot be entered"},
};

static bool fill_dispatches(struct debugger *debugger, UNUSED const struct debug_question *question,
                            struct table *table, UNUSED struct error *error)
{
    if (!session_is_capture(debugger)) {
        table_note(table, "this view is of a capture; `info commands` has a program's dispatches");
        return true;
    }
    const struct recorded_snapshots *snapshots = model_snapshots(debugger->model);
    FOR_EACH (item, &snapshots->all) {
        const struct launch_shape *shape =
            item->command ? &item->command->operation->shape : &(struct launch_shape){0};
        if (!TABLE_ADD(table, cell_integer(item - snapshots->all.items + 1), cell_text(item->kernel),
                       cell_integer(item->dispatch), cell_text(shape->global_text),
                       cell_text(shape->local_text),
                       cell_text(item->is_kept ? NULL : item->reason ?: "it was not kept")))
            break;
    }
    return true;
}

DEFINE_DEBUG_VIEW(dispatches, "The snapshots of a capture", dispatch_columns, fill_dispatches);
