// A kernel worker that stays: messages each way over a socket, each with a descriptor if need be.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

// Of processor time, for instrumenting and compiling one kernel. Past it SIGPROF ends the worker.
#define WORKER_COMPILE_LIMIT_SECONDS 300

// Starts `hetscope-kernel VERB` with the socket as its standard input. Ctrl-C does not reach it.
bool worker_link_start(const char *verb, int *pid, int *socket, struct error *error);

// Ends it, and leaves both 0. Where it had died by itself, `error` then says how.
void worker_link_stop(int *pid, int *socket, struct error *error);

// `fd` is -1 for none. Both are false once the other side has gone.
bool worker_link_send(int socket, const void *data, size_t size, int fd);
// Replaces what `message` held. `fd` may be NULL.
bool worker_link_receive(int socket, struct buffer *message, int *fd);
