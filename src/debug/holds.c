#include "api/arguments.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/process.h"
#include "debug/session.h"
#include "protocol/channel.h"

#include <errno.h>
#include <sys/mman.h>

// After this long, a request may be waiting for something that another thread has to do.
#define PARKING_LIMIT_NS (100 * NS_PER_MS)

// Beyond the patience that the agent itself has with the device: it may copy gigabytes.
#define REPLY_GRACE_NS (60 * NS_PER_SECOND)

bool holds_begin(struct holds *holds, struct error *error)
{
    holds->page_fd = shared_memory_create("hetscope-stops", sizeof *holds->page);
    holds->page = holds->page_fd < 0 ? NULL : shared_memory_map(holds->page_fd, NULL, &(size_t){0});
    return holds->page || fail(error, "cannot make shared memory: %m");
}

static void hold_free(struct hold *hold)
{
    frames_free(&hold->enqueuer);
    free(hold);
}

void holds_free(struct holds *holds)
{
    FOR_EACH (hold, &holds->all)
        hold_free(*hold);
    array_free(&holds->all);
    FOR_EACH (postponed, &holds->postponed)
        frames_free(&postponed->frames);
    array_free(&holds->postponed);
    if (holds->page)
        munmap(holds->page, sizeof *holds->page);
    cleanup_descriptor(&holds->page_fd);
}

struct hold *holds_add(struct debugger *debugger, int socket_fd, pid_t pid, pid_t own_pid)
{
    struct hold *hold = NEW(struct hold);
    hold->socket_fd = socket_fd;
    hold->pid = pid;
    hold->own_pid = own_pid;
    hold->awaits_report = socket_fd >= 0;
    return *array_push(&debugger->holds.all, hold);
}

static void hang_up(struct hold *hold)
{
    cleanup_descriptor(&hold->socket_fd);
    hold->socket_fd = -1;
    hold->awaits_report = false;
}

static void resume(struct debugger *debugger, struct hold *hold, int page_fd)
{
    struct stop_request request = {ASK_RESUME};
    if (hold->socket_fd >= 0)
        channel_send_data(hold->socket_fd, &request, sizeof request, page_fd);
    hang_up(hold);
    dispatch_free(debugger, &hold->dispatch);
    hold->is_released = true;
    if (debugger->held == hold)
        debugger->held = NULL;
}

void holds_release(struct debugger *debugger, struct hold *hold)
{
    // Closing with a message unread would reset the connection, which is taken for our death.
    if (hold->socket_fd >= 0 && (hold->awaits_report || hold->owes_reply) &&
        !debugger->holds.is_leaving) {
        hold->phase = PHASE_DONE;
        hold->awaits_report = true;
        dispatch_free(debugger, &hold->dispatch);
        debugger->held = debugger->held == hold ? NULL : debugger->held;
    } else {
        resume(debugger, hold, -1);
    }
}

void holds_release_all(struct debugger *debugger)
{
    FOR_EACH (hold, &debugger->holds.all)
        holds_release(debugger, *hold);
}

void holds_sweep(struct debugger *debugger)
{
    size_t kept = 0;
    FOR_EACH (hold, &debugger->holds.all)
        if ((*hold)->is_released)
            hold_free(*hold);
        else
            debugger->holds.all.items[kept++] = *hold;
    debugger->holds.all.count = kept;
}

// The program may have scribbled on it.
static void make_safe(struct stop_report *report)
{
    report->api[sizeof report->api - 1] = '\0';
    report->function[sizeof report->function - 1] = '\0';
    report->message[sizeof report->message - 1] = '\0';
    report->kernel[sizeof report->kernel - 1] = '\0';
    report->parameters[sizeof report->parameters - 1] = '\0';
    report->word_count = LESSER(report->word_count, LENGTH(report->words));
}

void hold_postpone(struct debugger *debugger, struct hold *hold, uint64_t number)
{
    struct postponed postponed = {hold->pid, hold->tid, number};
    struct error cause;
    hold_unwind(debugger, hold, &postponed.frames, &cause);
    array_push(&debugger->holds.postponed, postponed);
    hold->dispatch.is_postponed = true;
    AUTO_FREE char *what = memory_format("a dispatch of %s is looked into later, once it can start",
                                         hold->report.kernel);
    error_set(&cause, false, "", "it waits for a user event, earlier commands or a callback");
    events_warn(debugger, what, &cause);
}

// Its call has had its stop. The newest entry counts: one from before an exec may have the number.
static void take_up_postponed(struct holds *holds, struct hold *hold)
{
    hold->phase = PHASE_CHECK;
    for (size_t index = holds->postponed.count; index-- > 0;) {
        struct postponed *postponed = &holds->postponed.items[index];
        if (postponed->pid == hold->pid && postponed->number == hold->report.postponed) {
            hold->tid = postponed->tid;
            hold->enqueuer = postponed->frames;
            memmove(postponed, postponed + 1,
                    (--holds->postponed.count - index) * sizeof *postponed);
            return;
        }
    }
}

static void take_report(struct debugger *debugger, struct hold *hold)
{
    struct stop_report report;
    AUTO_CLOSE int memory_fd = -1;
    if (!channel_receive_data(hold->socket_fd, &report, sizeof report, &memory_fd)) {
        if (errno == EAGAIN)
            return;
        hang_up(hold);
        if (hold != debugger->held)
            resume(debugger, hold, -1);
        return;
    }
    hold->awaits_report = false;
    if (hold->phase == PHASE_DONE || debugger->holds.is_leaving) {
        resume(debugger, hold, -1);
        return;
    }
    make_safe(&report);
    bool is_new = !hold->report.moment;
    hold->report = report;
    if (is_new)
        hold->tid = process_outer_tid(hold->pid, hold->own_pid, report.tid);
    if (is_new && report.postponed)
        take_up_postponed(&debugger->holds, hold);
    if (report.moment == STOP_AFTER_CALL && hold != debugger->held)
        hold->phase = PHASE_RETURN;
    if (report.moment != STOP_FIRST_CALL)
        return;
    // The injector of an attach may still be tracing the process.
    if (debugger->program.pid)
        program_trace(debugger, hold->pid);
    resume(debugger, hold, debugger->holds.page_fd);
}

void holds_take_reports(struct debugger *debugger)
{
    FOR_EACH (hold, &debugger->holds.all)
        if ((*hold)->awaits_report)
            take_report(debugger, *hold);
}

static bool can_serve(const struct hold *hold)
{
    return hold->socket_fd >= 0 && !hold->awaits_report && !hold->owes_reply;
}

bool holds_find_server(struct debugger *debugger, struct hold **hold, struct error *error)
{
    if (session_is_capture(debugger))
        return fail_with_remedy(error, "name an argument of the present dispatch",
                                "a capture holds only what its dispatches used");
    if (!session_is_stopped(debugger))
        return fail_with_remedy(error, "stop it at a call first", "the program is not stopped");
    if ((*hold = debugger->held) && can_serve(*hold))
        return true;
    FOR_EACH (other, &debugger->holds.all)
        if (can_serve(*hold = *other) && (*hold)->pid == debugger->status.pid)
            return true;
    return fail_with_remedy(error, "go on to a call with `next-call`",
                            "no thread of the program is stopped at a call");
}

// Those that stand only because another thread has stopped.
static void release_parked(struct debugger *debugger, const struct hold *except)
{
    debugger->holds.page->flags &= ~(unsigned)STOPS_AT_EVERY_CALL;
    FOR_EACH (hold, &debugger->holds.all)
        if (*hold != except && *hold != debugger->held && hold_is_before_call(*hold) &&
            !(*hold)->is_released && !(*hold)->report.is_named)
            resume(debugger, *hold, -1);
}

static bool keep_waiting(struct debugger *debugger, const struct hold *hold, int64_t start_ns,
                         int64_t limit_ns, struct error *error)
{
    int64_t waited_ns = clock_now_ns() - start_ns;
    const struct tracer *trapped = program_trapped(debugger);
    if (hold->socket_fd < 0)
        return fail(error, "the program has ended");
    if (trapped && trapped->pid == hold->pid && trapped->trap.signal.si_signo)
        return fail(error, "the program has crashed");
    if (waited_ns > limit_ns)
        return fail_with_remedy(error, "allow it longer with --patience",
                                "the program's thread has not come back from the driver");
    if (waited_ns > PARKING_LIMIT_NS)
        release_parked(debugger, hold);
    session_listen(debugger, hold->socket_fd, 20);
    return true;
}

static bool await_reply(struct debugger *debugger, struct hold *hold, struct stop_reply *reply,
                        int *memory_fd, struct error *error)
{
    int64_t start_ns = clock_now_ns();
    hold->owes_reply = true;
    while (!channel_receive_data(hold->socket_fd, reply, sizeof *reply, memory_fd)) {
        if (errno != EAGAIN)
            hang_up(hold);
        if (!keep_waiting(debugger, hold, start_ns, debugger->target.patience_ns + REPLY_GRACE_NS,
                          error))
            return false;
    }
    hold->owes_reply = false;
    reply->reason[sizeof reply->reason - 1] = reply->remedy[sizeof reply->remedy - 1] = '\0';
    return !*reply->reason || fail_with_remedy(error, reply->remedy, "%s", reply->reason);
}

bool hold_ask(struct debugger *debugger, struct hold *hold, struct stop_request request,
              struct stop_reply *reply, int *memory_fd, struct error *error)
{
    *memory_fd = -1;
    request.patience_ns = request.patience_ns ?: debugger->target.patience_ns;
    if (!can_serve(hold) || !channel_send_data(hold->socket_fd, &request, sizeof request, -1))
        return fail(error, "the program's thread is no longer stopped at the call");
    unsigned flags = debugger->holds.page->flags;
    bool succeeded = await_reply(debugger, hold, reply, memory_fd, error);
    debugger->holds.page->flags = flags;
    return succeeded;
}

void hold_start_call(struct hold *hold)
{
    struct stop_request request = {ASK_FINISH_CALL};
    if (hold_is_before_call(hold) && can_serve(hold))
        hold->awaits_report = channel_send_data(hold->socket_fd, &request, sizeof request, -1);
}

bool hold_finish_call(struct debugger *debugger, struct hold *hold, struct error *error)
{
    hold_start_call(hold);
    unsigned flags = debugger->holds.page->flags;
    bool succeeded = true;
    for (int64_t start_ns = clock_now_ns(); succeeded && hold->awaits_report;)
        succeeded = keep_waiting(debugger, hold, start_ns, debugger->target.patience_ns, error);
    debugger->holds.page->flags = flags;
    return succeeded &&
           (hold->report.moment == STOP_AFTER_CALL || fail(error, "the program has ended"));
}

bool hold_unwind(struct debugger *debugger, const struct hold *hold, struct frames *frames,
                 struct error *error)
{
    if (hold->report.postponed) {
        FOR_EACH (frame, &hold->enqueuer.all)
            frames_add(frames, *frame);
        const char *site = hold->enqueuer.site;
        frames->site = site ? arena_copy_text(&frames->texts, site) : NULL;
        return true;
    }
    const struct stack_record *caller = &hold->report.caller;
    struct thread_snapshot thread = {hold->pid, hold->tid, .is_at_return = true};
    thread.registers =
        (struct registers){{[REGISTER_PC] = caller->return_address,
                            [REGISTER_STACK] = caller->stack_pointer,
                            [REGISTER_FRAME] = caller->frame_pointer},
                           1u << REGISTER_PC | 1u << REGISTER_STACK | 1u << REGISTER_FRAME};
    return host_unwind(&debugger->unwinder, thread, frames, error);
}

void hold_append_arguments(const struct hold *hold, struct buffer *out)
{
    struct signature *signature = signature_parse(hold->report.parameters);
    arguments_format(signature, hold->report.words, hold->report.word_count * sizeof(uint64_t),
                     out);
    signature_free(signature);
}
