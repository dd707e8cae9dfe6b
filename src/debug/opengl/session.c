#include "debug/opengl/opengl.h"

#include "debug/views/views.h"
#include "protocol/channel.h"

#include <sys/mman.h>

void opengl_note_resume(struct opengl_session *session)
{
    if (session->bytes)
        munmap(session->bytes, session->size_bytes);
    session->bytes = NULL;
    session->present_state = 0;
}

void opengl_session_free(struct opengl_session *session)
{
    opengl_note_resume(session);
    FOR_EACH (state, &session->states) {
        array_free(&state->now);
        array_free(&state->before);
    }
    array_free(&session->states);
}

bool opengl_ask(struct debugger *debugger, struct hold *hold, enum stop_request_kind kind,
                const void *words, size_t size_bytes, struct stop_reply *reply,
                struct bytes *memory, struct error *error)
{
    struct stop_request request = {kind};
    AUTO_CLOSE int fd = -1;
    if (words)
        memcpy(request.words, words, size_bytes);
    if (!debugger->target.traces_opengl)
        return fail_with_remedy(error, "start the debugger with --opengl", "OpenGL is not traced");
    if ((!hold && !holds_find_server(debugger, &hold, error)) ||
        !hold_ask(debugger, hold, request, reply, &fd, error))
        return false;
    memory->data = fd < 0 ? NULL : shared_memory_map(fd, NULL, &memory->size);
    return memory->data || fail(error, "the program's answer cannot be read");
}

const struct object *opengl_find_object(struct debugger *debugger, const char *name)
{
    struct model *model;
    if (!debugger->target.traces_opengl || !*name ||
        !program_model(debugger, &model, &(struct error){0}))
        return NULL;
    const struct process *process = views_present_process(debugger, model);
    const struct object *found = NULL;
    bool is_label = strchr(name, '#');
    for (size_t kind = OBJECT_TEXTURE; kind <= OBJECT_FEEDBACK && !found; kind++)
        FOR_EACH (object, &model_objects(model)->of_kind[kind])
            if ((*object)->process == process &&
                (is_label ? strcasecmp((*object)->label, name) : strcmp((*object)->name, name)) ==
                    0 &&
                (!found || found->released_ns != NULL_INTEGER ||
                 (*object)->released_ns == NULL_INTEGER))
                found = *object;
    return found;
}
