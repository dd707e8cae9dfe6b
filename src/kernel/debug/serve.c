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

// A session stays as it was compiled, since only children change it. So the kernel's next dispatch
// needs no compiler.
struct kept_session {
    uint64_t program;
    char *kernel;
    struct kernel_session session;
};

// After so many kernels the worker ends, and its client starts another.
#define KEPT_SESSION_LIMIT 64

static struct kept_session kept[KEPT_SESSION_LIMIT];
static size_t kept_count;

static bool prepare(int contents, struct kernel_session **session, struct error *error)
{
    struct snapshot snapshot = {0};
    if (!snapshot_map(contents, &snapshot, error))
        return false;
    uint64_t program = language_key(&snapshot);
    struct kept_session *entry = kept;
    while (entry < kept + kept_count &&
           (entry->program != program || strcmp(entry->kernel, snapshot.kernel) != 0))
        entry++;
    *session = &entry->session;
    entry->session.snapshot = snapshot;
    if (entry == kept + kept_count) {
        kept_count++;
        entry->program = program;
        entry->kernel = memory_copy_text(snapshot.kernel);
        if (!machine_compile(&entry->session.machine, &entry->session.snapshot, error))
            return false;
    }
    return snapshot_map(contents, &entry->session.untouched, error);
}

static bool serve_dispatch(int contents, int page, struct error *error)
{
    struct kernel_session *session;
    if (!prepare(contents, &session, error))
        return false;
    pid_t child = sandbox_fork();
    if (child == 0) {
        session->machine.interrupt = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, page, 0);
        if (session->machine.interrupt == MAP_FAILED)
            _exit(1);
        converse(session);
        _exit(0);
    }
    snapshot_free(&session->snapshot);
    snapshot_free(&session->untouched);
    return sandbox_wait(child, error);
}

bool stepping_serve(struct error *error)
{
    AUTO(buffer_free) struct buffer message = {0};
    while (kept_count < KEPT_SESSION_LIMIT) {
        AUTO_CLOSE int contents = -1, page = -1;
        if (!worker_link_receive(STDIN_FILENO, &message, &contents) ||
            !worker_link_receive(STDIN_FILENO, &message, &page))
            break;
        if (!serve_dispatch(contents, page, error))
            return send_failure(error);
    }
    return true;
}
