// The worker's side of replay/stepper.h. Each question has a function here that answers it.
#pragma once

#include "kernel/debug/recording.h"
#include "kernel/debug/scope.h"

// A breakpoint at one of its line's stops.
struct trap {
    int64_t id;
    uint32_t stop;
    // Each may be NULL. The last two are parts of the first that rule an item out for good: one
    // needs only its ids, the other also variables that no longer change.
    const struct expression *condition;
    const struct expression *by_ids;
    const struct expression *by_settled;
};

struct watch {
    int64_t id;
    const char *text;
    const struct expression *expression;
    struct buffer value; // when last looked at; empty where it could not be read
};

struct kernel_session {
    struct snapshot snapshot;
    struct snapshot untouched; // the same again, whose contents the kernel does not change
    struct machine machine;
    struct recording recording;
    struct position position;
    ARRAY(struct trap) traps;
    ARRAY(struct watch) watches;
    uint8_t *trapped;     // a byte for each stop
    uint8_t *has_faulted; // the same: the user has been stopped by a fault there
    struct arena lasting; // for conditions and watches
    struct stepper_comparison comparison;
    bool is_compared; // for good

    // For the question at hand.
    const struct stepper_answer_shape *shape;
    struct buffer answer;
    struct buffer message; // for the stop that it may end in
    struct arena arena;
};

static inline void session_put_head(struct kernel_session *session, const void *head)
{
    stepper_wire_put(&session->answer, &session->shape->head, head);
}

static inline void session_put_record(struct kernel_session *session, const void *record)
{
    stepper_wire_put(&session->answer, &session->shape->record, record);
}

// Puts the machine at the session's position, and gives the scope of one of its frames.
bool session_scope(struct kernel_session *session, int64_t frame, struct scope *scope,
                   struct error *error);

// The same, and compiles the question's expression there.
bool session_compile(struct kernel_session *session, const struct stepper_question *question,
                     struct scope *scope, const struct expression **expression,
                     struct error *error);

// Moves the session, and answers with its stop and `message`.
bool session_arrive(struct kernel_session *session, struct position position,
                    enum stepper_reason reason, int64_t id, struct error *error);
// The same, to where an interrupt found the machine.
bool session_arrive_at_halt(struct kernel_session *session, struct error *error);

// Appends an expression's value, or why there is none.
void session_show(struct scope *scope, const struct expression *expression, struct buffer *out);
void session_show_arguments(struct scope *scope, struct buffer *out);

// The first trap that holds for an item at a stop, or NULL. One holds where its condition fails.
const struct trap *breakpoints_find(struct kernel_session *session, struct scope *scope);

struct search_result {
    bool is_found;
    struct position position;
    int64_t id;
};

// Looks for the first breakpoint in the items from `start` on, or for the last in those before it.
// False after an interrupt.
bool search_items(struct kernel_session *session, struct position start, bool is_reverse,
                  struct search_result *result);

// Answers with the step that last wrote the value of this type at a pointer.
bool writers_find_at(struct kernel_session *session, uint64_t pointer, const struct datatype *type,
                     struct error *error);

#define DECLARE_ANSWER(name)                                                                       \
    bool name(struct kernel_session *session, const struct stepper_question *question,             \
              struct error *error)

DECLARE_ANSWER(breakpoints_list_lines);
DECLARE_ANSWER(breakpoints_add);
DECLARE_ANSWER(breakpoints_watch);
DECLARE_ANSWER(breakpoints_delete);
DECLARE_ANSWER(motion_move);
DECLARE_ANSWER(passes_select);
DECLARE_ANSWER(inspect_arguments);
DECLARE_ANSWER(inspect_locals);
DECLARE_ANSWER(inspect_print);
DECLARE_ANSWER(inspect_children);
DECLARE_ANSWER(inspect_printed);
DECLARE_ANSWER(grid_fill);
DECLARE_ANSWER(writers_find);
DECLARE_ANSWER(writers_find_by_bytes);
DECLARE_ANSWER(writers_find_nan);
DECLARE_ANSWER(agreement_find);
