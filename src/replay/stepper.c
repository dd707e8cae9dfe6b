#include "replay/stepper.h"

#include "base/processor.h"
#include "replay/answer.h"
#include "replay/link.h"
#include "replay/stepper_wire.h"

#include <sys/mman.h>

struct stepper {
    int pid;
    int socket;
    struct replayer *idle; // once it is open
    stepper_interrupt_flag *interrupt;
    struct buffer answer;
    void *records;
    size_t record_count;
};

static bool lose_worker(struct stepper *stepper, struct error *error)
{
    if (!stepper->pid)
        return fail(error, "the kernel worker has ended, and this replay with it");
    worker_link_stop(&stepper->pid, &stepper->socket, error);
    return false;
}

static bool receive(struct stepper *stepper, enum stepper_verb verb, void *head,
                    struct error *error)
{
    if (!worker_link_receive(stepper->socket, &stepper->answer, NULL))
        return lose_worker(stepper, error);
    struct cursor cursor = cursor_over(stepper->answer.data, stepper->answer.size);
    if (!answer_decode_status(&cursor, error))
        return false;
    const struct stepper_answer_shape *shape = &stepper_answer_shapes[verb];
    size_t record_bytes = shape->record.size_bytes;
    stepper_wire_get(&cursor, &shape->head, head);
    stepper->record_count = 0;
    if (!record_bytes)
        return !cursor.overran || fail(error, "the kernel worker's answer is damaged");
    stepper->records =
        memory_resize(stepper->records, cursor.remaining / record_bytes + 1, record_bytes);
    while (cursor.remaining)
        stepper_wire_get(&cursor, &shape->record,
                         (char *)stepper->records + stepper->record_count++ * record_bytes);
    return !cursor.overran || fail(error, "the kernel worker's answer is damaged");
}

static bool ask(struct stepper *stepper, struct stepper_question question, void *head,
                struct error *error)
{
    AUTO(buffer_free) struct buffer message = {0};
    stepper_wire_put(&message, &stepper_question_shape, &question);
    *stepper->interrupt = false;
    if (!stepper->pid || !worker_link_send(stepper->socket, message.data, message.size, -1))
        return lose_worker(stepper, error);
    return receive(stepper, question.verb, head, error);
}

#define QUESTION(...) ((struct stepper_question){__VA_ARGS__})

// Points any STEPPER_LIST at the answer's records.
#define ASK_LIST(stepper, question, list, error)                                                   \
    (ask(stepper, question, NULL, error) &&                                                        \
     ((list)->items = (stepper)->records, (list)->count = (stepper)->record_count, true))

static bool ask_stop(struct stepper *stepper, struct stepper_question question,
                     struct stepper_stop *stop, struct error *error)
{
    if (!ask(stepper, question, stop, error))
        return false;
    stop->frames = stepper->records;
    stop->frame_count = stepper->record_count;
    return stop->frame_count || fail(error, "the kernel worker's answer is damaged");
}

static bool send_snapshot(struct stepper *stepper, int contents, int page, struct error *error)
{
    if (!worker_link_send(stepper->socket, NULL, 0, contents) ||
        !worker_link_send(stepper->socket, NULL, 0, page))
        return lose_worker(stepper, error);
    return receive(stepper, ASK_OPEN, NULL, error);
}

bool stepper_open(const struct snapshot *snapshot, struct replayer *idle, struct stepper **stepper,
                  struct error *error)
{
    AUTO(stepper_close_at_exit) struct stepper *made = NEW(struct stepper);
    AUTO_CLOSE int contents = -1;
    AUTO_CLOSE int page = memfd_create("interrupt", MFD_CLOEXEC);
    void *shared = page < 0 || ftruncate(page, PAGE_BYTES) != 0
                       ? MAP_FAILED
                       : mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, page, 0);
    if (shared == MAP_FAILED)
        return fail(error, "cannot share memory with the kernel worker: %m");
    made->interrupt = shared;
    if (!snapshot_share(snapshot, &contents, error))
        return false;
    made->pid = idle->pid;
    made->socket = idle->socket;
    idle->pid = 0;
    // An idle one may have ended since.
    bool is_open = made->pid && send_snapshot(made, contents, page, error);
    if (!is_open && (made->pid || !worker_link_start("debug", &made->pid, &made->socket, error) ||
                     !send_snapshot(made, contents, page, error)))
        return false;
    made->idle = idle;
    *stepper = TAKE(made);
    return true;
}

void stepper_close(struct stepper *stepper)
{
    if (!stepper)
        return;
    AUTO(buffer_free) struct buffer message = {0};
    stepper_wire_put(&message, &stepper_question_shape, &QUESTION(ASK_OPEN));
    if (stepper->pid && stepper->idle && !stepper->idle->pid &&
        worker_link_send(stepper->socket, message.data, message.size, -1)) {
        stepper->idle->pid = stepper->pid;
        stepper->idle->socket = stepper->socket;
    } else {
        worker_link_stop(&stepper->pid, &stepper->socket, &(struct error){0});
    }
    if (stepper->interrupt)
        munmap((void *)stepper->interrupt, PAGE_BYTES);
    buffer_free(&stepper->answer);
    free(stepper->records);
    free(stepper);
}

void stepper_interrupt(struct stepper *stepper)
{
    *stepper->interrupt = true;
}

bool stepper_arguments(struct stepper *stepper, struct stepper_arguments *arguments,
                       struct error *error)
{
    return ASK_LIST(stepper, QUESTION(ASK_ARGUMENTS), arguments, error);
}

bool stepper_lines(struct stepper *stepper, struct stepper_places *lines, struct error *error)
{
    return ASK_LIST(stepper, QUESTION(ASK_LINES), lines, error);
}

bool stepper_break(struct stepper *stepper, int64_t id, struct replay_place place,
                   const char *condition, struct replay_place *placed, struct error *error)
{
    return ask(stepper, QUESTION(ASK_BREAK, 0, {id, place.line}, condition, place.file), placed,
               error);
}

bool stepper_watch(struct stepper *stepper, int64_t id, int64_t frame, const char *expression,
                   struct error *error)
{
    return ask(stepper, QUESTION(ASK_WATCH, frame, {id}, expression), NULL, error);
}

bool stepper_delete(struct stepper *stepper, int64_t id, struct error *error)
{
    return ask(stepper, QUESTION(ASK_DELETE, 0, {id}), NULL, error);
}

bool stepper_move(struct stepper *stepper, enum stepper_motion motion, struct stepper_stop *stop,
                  struct error *error)
{
    return ask_stop(stepper, QUESTION(ASK_MOVE, 0, {motion}), stop, error);
}

bool stepper_select(struct stepper *stepper, const int64_t item[3], struct stepper_stop *stop,
                    struct error *error)
{
    return ask_stop(stepper, QUESTION(ASK_SELECT, 0, {item[0], item[1], item[2]}), stop, error);
}

bool stepper_locals(struct stepper *stepper, int64_t frame, struct stepper_values *values,
                    struct error *error)
{
    return ASK_LIST(stepper, QUESTION(ASK_LOCALS, frame), values, error);
}

bool stepper_print(struct stepper *stepper, int64_t frame, const char *expression, char format,
                   struct stepper_value *value, struct error *error)
{
    return ask(stepper, QUESTION(ASK_PRINT, frame, {format}, expression), value, error);
}

bool stepper_children(struct stepper *stepper, int64_t frame, const char *expression, int64_t first,
                      int64_t count, struct stepper_values *values, struct error *error)
{
    return ASK_LIST(stepper, QUESTION(ASK_CHILDREN, frame, {first, count}, expression), values,
                    error);
}

static bool is_sound(const struct stepper_grid *grid)
{
    int64_t item_count = 1;
    int64_t cell_count = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (grid->size[axis] < 1 || grid->size[axis] > grid->items[axis] ||
            __builtin_mul_overflow(item_count, grid->items[axis], &item_count))
            return false;
        cell_count *= grid->size[axis];
    }
    for (size_t index = 0; index < grid->cell_count; index++)
        if ((uint64_t)grid->cells[index].state >= STEPPER_STATE_COUNT)
            return false;
    return (size_t)cell_count == grid->cell_count;
}

bool stepper_grid(struct stepper *stepper, int64_t frame, const char *expression,
                  bool is_whole_range, int64_t cell_limit, struct stepper_grid *grid,
                  struct error *error)
{
    if (!ask(stepper, QUESTION(ASK_GRID, frame, {is_whole_range, cell_limit}, expression), grid,
             error))
        return false;
    grid->cells = stepper->records;
    grid->cell_count = stepper->record_count;
    return is_sound(grid) || fail(error, "the kernel worker's answer is damaged");
}

bool stepper_find_writer(struct stepper *stepper, int64_t frame, const char *expression,
                         struct stepper_stop *stop, struct error *error)
{
    return ask_stop(stepper, QUESTION(ASK_WRITER, frame, {0}, expression), stop, error);
}

bool stepper_find_byte_writer(struct stepper *stepper, int64_t argument, uint64_t offset_bytes,
                              uint64_t size_bytes, struct stepper_stop *stop, struct error *error)
{
    return ask_stop(
        stepper,
        QUESTION(ASK_BYTE_WRITER, 0, {argument, (int64_t)offset_bytes, (int64_t)size_bytes}), stop,
        error);
}

bool stepper_find_nan(struct stepper *stepper, int64_t frame, const char *expression,
                      struct stepper_stop *stop, struct error *error)
{
    return ask_stop(stepper, QUESTION(ASK_NAN, frame, {0}, expression), stop, error);
}

bool stepper_printed(struct stepper *stepper, const char **text, struct error *error)
{
    return ask(stepper, QUESTION(ASK_PRINTED), text, error);
}

bool stepper_compare(struct stepper *stepper, int64_t limit_ms,
                     struct stepper_comparison *comparison, struct error *error)
{
    return ask(stepper, QUESTION(ASK_COMPARE, 0, {limit_ms}), comparison, error);
}
