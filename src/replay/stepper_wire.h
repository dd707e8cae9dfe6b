// What passes between a stepper and its worker. The first two messages bring the snapshot and the
// page that holds the interrupt; then each question gets an answer: a head, and a list of records.
// ASK_OPEN as a question gets none, and makes the worker wait for another snapshot.
#pragma once

#include "base/cursor.h"
#include "replay/stepper.h"

#include <stdatomic.h>

enum stepper_verb {
    ASK_OPEN,
    ASK_ARGUMENTS,
    ASK_LINES,
    ASK_BREAK,
    ASK_WATCH,
    ASK_DELETE,
    ASK_MOVE,
    ASK_SELECT,
    ASK_LOCALS,
    ASK_PRINT,
    ASK_CHILDREN,
    ASK_GRID,
    ASK_WRITER,
    ASK_BYTE_WRITER,
    ASK_NAN,
    ASK_PRINTED,
    ASK_COMPARE,
    STEPPER_VERB_COUNT,
};

struct stepper_question {
    int64_t verb;
    int64_t frame;
    int64_t numbers[3]; // the call's other numbers, in the order of its parameters
    const char *expression;
    const char *file;
};

// The client clears it before each question.
typedef atomic_bool stepper_interrupt_flag;

// A struct, and where in it the texts are.
struct stepper_shape {
    size_t size_bytes;
    size_t text_count;
    size_t text_offsets[4];
};

struct stepper_answer_shape {
    struct stepper_shape head;
    struct stepper_shape record;
};

extern const struct stepper_shape stepper_question_shape;
extern const struct stepper_answer_shape stepper_answer_shapes[STEPPER_VERB_COUNT];

void stepper_wire_put(struct buffer *out, const struct stepper_shape *shape, const void *record);
// The texts stay in the cursor's bytes.
void stepper_wire_get(struct cursor *cursor, const struct stepper_shape *shape, void *record);
