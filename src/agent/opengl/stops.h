// Stops at OpenGL's calls, and answers the debugger's questions about the current context.
#pragma once

#include "agent/opengl/call.h"
#include "agent/stop.h"

struct opengl_stop {
    struct stop stop;
    struct opengl_call *call;
    bool checks_errors;

    // The program's own debug output, while ours stands in for it.
    struct {
        bool is_taken, was_enabled, was_synchronous;
        GLDEBUGPROC callback;
        void *user_data;
    } output;
    char message[512];
};

// Around all that the hook does for the call.
void opengl_stop_before(struct opengl_stop *stop, struct opengl_call *call);
void opengl_stop_after(struct opengl_stop *stop);

// These serve at a stop in any API.
stop_server opengl_serve_contents, opengl_serve_state, opengl_serve_uniforms;

// For the servers: runs `ask` so that the program sees neither its errors nor its messages.
typedef int opengl_question(const struct opengl_context *context,
                            const struct stop_request *request, struct stop_reply *reply);
int opengl_inspect(opengl_question *ask, const struct stop_request *request,
                   struct stop_reply *reply);
