#include "kernel/debug/serve.h"

#include "base/processor.h"
#include "kernel/debug/session.h"
#include "kernel/replay/sandbox.h"
#include "replay/answer.h"
#include "replay/link.h"

#include <sys/mman.h>

static bool (*const answers[STEPPER_VERB_COUNT])(struct kernel_session *,
                                                 const struct stepper_question *,
                                                 struct error *) = {
    [ASK_ARGUMENTS] = inspect_arguments,
    [ASK_LINES] = breakpoints_list_lines,
    [ASK_BREAK] = breakpoints_add,
    [ASK_WATCH] = breakpoints_watch,
    [ASK_DELETE] = breakpoints_delete,
    [ASK_MOVE] = motion_move,
    [ASK_SELECT] = passes_select,
    [ASK_LOCALS] = inspect_locals,
    [ASK_PRINT] = inspect_print,
    [ASK_CHILDREN] = inspect_children,
    [ASK_GRID] = grid_fill,
    [ASK_WRITER] = writers_find,
    [ASK_BYTE_WRITER] = writers_find_by_bytes,
    [ASK_NAN] = writers_find_nan,
    [ASK_PRINTED] = inspect_printed,
    [ASK_COMPARE] = agreement_find,
};

static bool send_failure(const struct error *error)
{
    AUTO(buffer_free) struct buffer message = {0};
    answer_encode_failure(error, &message);
    return worker_link_send(STDIN_FILENO, message.data, message.size, -1);
}

static bool answer(struct kernel_session *session, const struct buffer *message)
{
    struct cursor cursor = cursor_over(message->data, message->size);
    struct stepper_question question;
    stepper_wire_get(&cursor, &stepper_question_shape, &question);
    if (cursor.overran || question.verb <= ASK_OPEN || question.verb >= STEPPER_VERB_COUNT)
        return false;
    arena_free(&session->arena);
    buffer_truncate(&session->message, 0);
    buffer_truncate(&session->answer, 0);
    buffer_append_byte(&session->answer, true);
    session->shape = &stepper_answer_shapes[question.verb];
    struct error error;
    return answers[question.verb](session, &question, &error)
               ? worker_link_send(STDIN_FILENO, session->answer.data, session->answer.size, -1)
               : send_failure(&error);
}

static void converse(struct kernel_session *session)
{
    struct error error;
    if (!machine_start(&session->machine, &error)) {
        send_failure(&error);
        return;
    }
    recording_start(&session->recording, &session->machine);
    session->trapped = memory_allocate(session->machine.outline.stops.count, 1);
    session->has_faulted = memory_allocate(session->machine.outline.stops.count, 1);
    AUTO(buffer_free) struct buffer message = {0};
    if (worker_link_send(STDIN_FILENO, &(char){true}, 1, -1))
        while (worker_link_receive(STDIN_FILENO, &message, NULL) && answer(session, &message))
            continue;
}

static bool converse_confined(struct kernel_session *session, int page, struct error *error)
{
    pid_t child = sandbox_fork();
    if (child == 0) {
        session->machine.interrupt = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, page, 0);
        if (session->machine.interrupt == MAP_FAILED)
            _exit(1);
        converse(session);
        _exit(0);
    }
    return sandbox_wait(child, error);
}

// Only the child changes the session, so the build stays fit for the kernel's next dispatch.
static bool serve_dispatch(int contents, int page, struct error *error)
{
    struct kernel_session session = {0};
    bool is_served = snapshot_map(contents, &session.snapshot, error) &&
                     snapshot_map(contents, &session.untouched, error) &&
                     machine_compile(&session.machine, &session.snapshot, error) &&
                     converse_confined(&session, page, error);
    snapshot_free(&session.snapshot);
    snapshot_free(&session.untouched);
    return is_served;
}

bool stepping_serve(struct error *error)
{
    AUTO(buffer_free) struct buffer message = {0};
    for (;;) {
        AUTO_CLOSE int contents = -1, page = -1;
        if (!worker_link_receive(STDIN_FILENO, &message, &contents) ||
            !worker_link_receive(STDIN_FILENO, &message, &page))
            return true;
        if (!serve_dispatch(contents, page, error))
            return send_failure(error);
    }
}
