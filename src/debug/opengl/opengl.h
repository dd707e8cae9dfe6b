// OpenGL in a debugging session. All of it runs on the session's thread.
#pragma once

#include "model/opengl_objects.h"
#include "protocol/stop.h"
#include "protocol/stop_opengl.h"
#include "snapshot/snapshot.h"

struct debugger;
struct hold;

typedef ARRAY(struct opengl_variable) variable_list;

// One context's state variables at its last two stops.
struct context_state {
    int64_t pid;
    uint64_t context;
    variable_list now, before;
};

// All zeros is an empty one.
struct opengl_session {
    ARRAY(struct context_state) states;
    size_t present_state; // plus 1; 0 until it has been read at this stop

    // What was last read, until the program goes on.
    struct opengl_contents_request request;
    struct snapshot_argument argument;
    void *bytes;
    size_t size_bytes;
};

// Reads the state, so that the next stop can tell what has changed.
void opengl_note_stop(struct debugger *debugger, struct hold *hold);
void opengl_note_resume(struct opengl_session *session);
void opengl_session_free(struct opengl_session *session);

// Asks a stopped thread. `words` may be NULL. What came is mapped, for the caller to unmap.
bool opengl_ask(struct debugger *debugger, struct hold *hold, enum stop_request_kind kind,
                const void *words, size_t size_bytes, struct stop_reply *reply,
                struct bytes *memory, struct error *error);

// The newest object of the stopped process with this label, as in Texture#3, or else with this name
// from glObjectLabel. NULL for none.
const struct object *opengl_find_object(struct debugger *debugger, const char *name);

// Whether `name` is a texture, a buffer, a renderbuffer or a framebuffer, as `examine` takes them.
bool opengl_has_contents(struct debugger *debugger, const char *name);
bool opengl_read_contents(struct debugger *debugger, const char *name,
                          const struct snapshot_argument **argument, const uint8_t **bytes,
                          struct error *error);

static inline bool opengl_kind_has_contents(enum object_kind kind)
{
    return (kind >= OBJECT_TEXTURE && kind <= OBJECT_RENDERBUFFER) || kind == OBJECT_FRAMEBUFFER;
}

// For the explorer. It takes OpenCL's objects too, which may be shared.
void opengl_append_details(struct model *model, const struct object *object, struct buffer *out);

// Of a shader, or of all that a program was linked from. False where `name` is neither.
bool opengl_append_source(struct debugger *debugger, const char *name, struct buffer *out);

// Those shaders themselves. The caller frees it with array_free.
object_list opengl_shaders_named(struct debugger *debugger, const char *name);
