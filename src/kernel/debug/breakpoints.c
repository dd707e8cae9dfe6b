// Placing breakpoints and watchpoints.
#include "analysis/text.h"
#include "base/file.h"
#include "kernel/debug/session.h"

#define WATCH_LIMIT_BYTES 65536

static int compare_places(const void *first_pointer, const void *second_pointer)
{
    const struct replay_place *first = first_pointer, *second = second_pointer;
    return strcmp(first->file, second->file) ?: COMPARE(first->line, second->line);
}

bool breakpoints_list_lines(struct kernel_session *session,
                            UNUSED const struct stepper_question *question,
                            UNUSED struct error *error)
{
    AUTO(array_free) ARRAY(struct replay_place) places = {0};
    FOR_EACH (stop, &session->machine.outline.stops)
        array_push(&places, stop->place);
    array_sort(&places, compare_places);
    FOR_EACH (place, &places)
        if (place == places.items || compare_places(place - 1, place))
            session_put_record(session, place);
    return true;
}

// Whether one path is the other's last parts.
static bool are_one_file(const char *first_path, const char *second_path)
{
    AUTO_FREE char *first = file_plain_path(first_path);
    AUTO_FREE char *second = file_plain_path(second_path);
    if (strlen(first) < strlen(second))
        return are_one_file(second, first);
    size_t start = strlen(first) - strlen(second);
    return text_ends_with(first, second) && (!start || first[start - 1] == '/');
}

static bool find_file(const struct outline *outline, const char *name,
                      const struct snapshot_file **file, struct error *error)
{
    *file =
        outline_file(outline, *name ? name : outline->functions.items[outline->kernel].place.file);
    if (*file)
        return true;
    AUTO(array_free) ARRAY(const struct snapshot_file *) files = {0};
    FOR_EACH (unit, &outline->snapshot->units) {
        array_push(&files, &unit->source);
        FOR_EACH (header, &unit->headers)
            array_push(&files, header);
    }
    AUTO(buffer_free) struct buffer names = {0};
    FOR_EACH (entry, &files) {
        buffer_format(&names, "%s%s", names.size ? ", " : "", (*entry)->name);
        if (!are_one_file((*entry)->name, name))
            continue;
        if (*file && strcmp((*file)->name, (*entry)->name) != 0)
            return fail(error, "%s may be %s or %s", name, (*file)->name, (*entry)->name);
        *file = *entry;
    }
    return *file || fail(error, "the program of %s has no file %s; it has %s",
                         outline->snapshot->kernel, name, buffer_text(&names));
}

static bool explain_no_code(const struct outline *outline, const struct snapshot_file *file,
                            int64_t line, struct error *error)
{
    int64_t line_count = file->size && file->text[file->size - 1] != '\n';
    for (const char *end = file->text; (end = strchr(end, '\n')); end++)
        line_count++;
    if (line < 1 || line > line_count)
        return fail(error, "%s has no line %ld: it has %ld", file->name, line, line_count);
    AUTO(buffer_free) struct buffer remedy = {0};
    FOR_EACH (function, &outline->functions)
        if (strcmp(function->place.file, file->name) == 0)
            buffer_format(&remedy, "%s%s at %ld to %ld", remedy.size ? ", " : "choose a line of ",
                          function->name, function->place.line, function->last_line);
    return fail_with_remedy(error, buffer_text(&remedy),
                            "%s never runs line %ld of %s: it is outside the kernel and the "
                            "functions that it calls",
                            outline->snapshot->kernel, line, file->name);
}

// The first line from this one on that has code, within the same function.
static bool find_line(const struct outline *outline, const struct snapshot_file *file, int64_t line,
                      struct replay_place *place, struct error *error)
{
    *place = (struct replay_place){file->name, INT64_MAX};
    FOR_EACH (stop, &outline->stops)
        if (stop->place.line >= line && strcmp(stop->place.file, file->name) == 0 &&
            (stop->place.line == line ||
             outline->functions.items[stop->function].place.line <= line))
            place->line = LESSER(place->line, stop->place.line);
    return place->line != INT64_MAX || explain_no_code(outline, file, line, error);
}

static bool is_settled(void *context, uint64_t variable)
{
    const struct scope *scope = context;
    return scope && scope->machine->outline.variables.items[variable].settled_stop <= scope->stop;
}

static bool compile_condition(struct kernel_session *session, const char *text, struct trap *trap,
                              struct error *error)
{
    struct scope scope =
        scope_make(&session->machine, session->position.group, session->position.item, trap->stop);
    if (!expression_compile(&scope.world, &session->lasting, text, &trap->condition, error))
        return false;
    const struct datatype *type = expression_type(trap->condition);
    if (!datatype_is_scalar(datatype_lane(type)))
        return fail(error, "a condition must be a number, not %s", type->name);
    trap->by_ids = expression_fixed_part(&session->lasting, trap->condition, is_settled, NULL);
    trap->by_settled =
        expression_fixed_part(&session->lasting, trap->condition, is_settled, &scope);
    return true;
}

static void remove_all(struct kernel_session *session, int64_t id)
{
    size_t kept = 0;
    memset(session->trapped, 0, session->machine.outline.stops.count);
    FOR_EACH (trap, &session->traps) {
        session->trapped[trap->stop] |= trap->id != id;
        if (trap->id != id)
            session->traps.items[kept++] = *trap;
    }
    session->traps.count = kept;
    kept = 0;
    FOR_EACH (watch, &session->watches)
        if (watch->id != id)
            session->watches.items[kept++] = *watch;
        else
            buffer_free(&watch->value);
    session->watches.count = kept;
}

bool breakpoints_add(struct kernel_session *session, const struct stepper_question *question,
                     struct error *error)
{
    const struct outline *outline = &session->machine.outline;
    const struct snapshot_file *file;
    struct replay_place place;
    if (!find_file(outline, question->file, &file, error) ||
        !find_line(outline, file, question->numbers[1], &place, error))
        return false;
    AUTO(array_free) ARRAY(struct trap) traps = {0};
    // A loop's counter is not there yet when its line first runs, so some stops may refuse a
    // condition.
    FOR_EACH (stop, &outline->stops) {
        struct trap trap = {question->numbers[0], (uint32_t)(stop - outline->stops.items)};
        if (stop->is_breakable && !compare_places(&stop->place, &place) &&
            (!*text_skip_blanks(question->expression) ||
             compile_condition(session, question->expression, &trap, error)))
            array_push(&traps, trap);
    }
    if (!traps.count)
        return false;
    remove_all(session, question->numbers[0]);
    FOR_EACH (trap, &traps) {
        array_push(&session->traps, *trap);
        session->trapped[trap->stop] = true;
    }
    session_put_head(session, &place);
    return true;
}

bool breakpoints_watch(struct kernel_session *session, const struct stepper_question *question,
                       struct error *error)
{
    struct scope scope;
    struct watch watch = {question->numbers[0]};
    if (!session_scope(session, question->frame, &scope, error) ||
        !expression_compile(&scope.world, &session->lasting, question->expression,
                            &watch.expression, error))
        return false;
    if (expression_type(watch.expression)->size_bytes > WATCH_LIMIT_BYTES)
        return fail(error, "a watched value may have at most %d bytes", WATCH_LIMIT_BYTES);
    watch.text = arena_copy_text(&session->lasting, question->expression);
    remove_all(session, watch.id);
    array_push(&session->watches, watch);
    return true;
}

bool breakpoints_delete(struct kernel_session *session, const struct stepper_question *question,
                        UNUSED struct error *error)
{
    remove_all(session, question->numbers[0]);
    return true;
}

const struct trap *breakpoints_find(struct kernel_session *session, struct scope *scope)
{
    FOR_EACH (trap, &session->traps) {
        bool holds;
        struct error error;
        if (trap->stop == scope->stop &&
            (!trap->condition || !expression_test(&scope->world, trap->condition, &holds, &error) ||
             holds))
            return trap;
    }
    return NULL;
}
