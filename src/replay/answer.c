#include "replay/answer.h"

#include "base/cursor.h"

#define PUT(out, value) buffer_append(out, &(value), sizeof(value))
#define GET(cursor, value) cursor_read(cursor, &(value), sizeof(value))

static void put_text(struct buffer *out, const char *text)
{
    buffer_append_text(out, text ?: "");
    buffer_append_byte(out, '\0');
}

static void put_place(struct buffer *out, const struct replay_place *place)
{
    put_text(out, place->file);
    PUT(out, place->line);
}

static void get_place(struct cursor *cursor, struct replay_place *place)
{
    place->file = cursor_text(cursor);
    GET(cursor, place->line);
}

void answer_encode(const struct replay_result *result, struct buffer *out)
{
    buffer_append_byte(out, true);
    PUT(out, result->totals);
    put_text(out, result->comparison);
    put_text(out, result->printed);
    PUT(out, result->lines.count);
    FOR_EACH (line, &result->lines) {
        put_place(out, &line->place);
        PUT(out, line->counters);
    }
    PUT(out, result->findings.count);
    FOR_EACH (finding, &result->findings) {
        put_text(out, finding->rule);
        put_text(out, finding->message);
        put_text(out, finding->variable);
        put_place(out, &finding->actor.place);
        PUT(out, finding->actor.item);
        put_place(out, &finding->other.place);
        PUT(out, finding->other.item);
        PUT(out, finding->count);
    }
}

void answer_encode_failure(const struct error *error, struct buffer *out)
{
    buffer_append_byte(out, false);
    buffer_append_byte(out, (char)error->code);
    put_text(out, error->message);
    put_text(out, error->remedy);
}

bool answer_decode_status(struct cursor *cursor, struct error *error)
{
    if (CURSOR_READ(cursor, char))
        return true;
    enum error_code code = CURSOR_READ(cursor, uint8_t);
    const char *message = cursor_text(cursor);
    return fail_with_code(error, code, cursor_text(cursor), "%s", message);
}

bool answer_decode(struct replay_result *result, struct error *error)
{
    struct cursor cursor = cursor_over(result->storage.data, result->storage.size);
    if (!answer_decode_status(&cursor, error))
        return false;
    GET(&cursor, result->totals);
    result->comparison = cursor_text(&cursor);
    result->printed = cursor_text(&cursor);
    for (size_t left = CURSOR_READ(&cursor, size_t); left && !cursor.overran; left--) {
        struct replay_line *line = array_push(&result->lines, (struct replay_line){0});
        get_place(&cursor, &line->place);
        GET(&cursor, line->counters);
    }
    for (size_t left = CURSOR_READ(&cursor, size_t); left && !cursor.overran; left--) {
        struct replay_finding *finding = array_push(&result->findings, (struct replay_finding){0});
        finding->rule = cursor_text(&cursor);
        finding->message = cursor_text(&cursor);
        finding->variable = cursor_text(&cursor);
        get_place(&cursor, &finding->actor.place);
        GET(&cursor, finding->actor.item);
        get_place(&cursor, &finding->other.place);
        GET(&cursor, finding->other.item);
        GET(&cursor, finding->count);
    }
    result->contents = cursor.next;
    return !cursor.overran || fail(error, "the kernel worker's answer is damaged");
}
