#include "replay/stepper_wire.h"

#define TEXTS_1(type, a) offsetof(type, a)
#define TEXTS_2(type, a, ...) offsetof(type, a), TEXTS_1(type, __VA_ARGS__)
#define TEXTS_3(type, a, ...) offsetof(type, a), TEXTS_2(type, __VA_ARGS__)
#define TEXTS_4(type, a, ...) offsetof(type, a), TEXTS_3(type, __VA_ARGS__)
// clang-format off
#define SHAPE(name, count, ...) {sizeof(struct name), count, {TEXTS_##count(struct name, __VA_ARGS__)}}
#define STOP {SHAPE(stepper_stop, 1, message), SHAPE(stepper_frame, 3, function, arguments, place.file)}
// clang-format on
#define VALUE SHAPE(stepper_value, 4, name, type, text, expression)

const struct stepper_shape stepper_question_shape = SHAPE(stepper_question, 2, expression, file);

const struct stepper_answer_shape stepper_answer_shapes[STEPPER_VERB_COUNT] = {
    [ASK_ARGUMENTS] = {.record = SHAPE(stepper_argument, 4, name, type, element, reals)},
    [ASK_LINES] = {.record = SHAPE(replay_place, 1, file)},
    [ASK_BREAK] = {SHAPE(replay_place, 1, file)},
    [ASK_MOVE] = STOP,
    [ASK_SELECT] = STOP,
    [ASK_LOCALS] = {.record = VALUE},
    [ASK_PRINT] = {VALUE},
    [ASK_CHILDREN] = {.record = VALUE},
    [ASK_GRID] = {SHAPE(stepper_grid, 1, type), {sizeof(struct stepper_cell)}},
    [ASK_WRITER] = STOP,
    [ASK_BYTE_WRITER] = STOP,
    [ASK_NAN] = STOP,
    [ASK_PRINTED] = {{sizeof(const char *), 1}},
    [ASK_COMPARE] = {SHAPE(stepper_comparison, 1, sentence)},
};

void stepper_wire_put(struct buffer *out, const struct stepper_shape *shape, const void *record)
{
    buffer_append(out, record, shape->size_bytes);
    for (size_t index = 0; index < shape->text_count; index++) {
        const char *text =
            *(const char *const *)((const char *)record + shape->text_offsets[index]);
        buffer_append_text(out, text ?: "");
        buffer_append_byte(out, '\0');
    }
}

void stepper_wire_get(struct cursor *cursor, const struct stepper_shape *shape, void *record)
{
    if (shape->size_bytes)
        cursor_read(cursor, record, shape->size_bytes);
    for (size_t index = 0; index < shape->text_count; index++)
        *(const char **)((char *)record + shape->text_offsets[index]) = cursor_text(cursor);
}
