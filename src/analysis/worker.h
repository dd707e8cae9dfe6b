// Runs the kernel worker, the only process that has LLVM in it.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#define WORKER_NAME "hetscope-kernel"

// `streams` are its standard ones, or -1 for ours. Apart, it gets no signal from our terminal.
bool worker_start(const char *path, const char *verb, const int streams[3], bool is_apart, int *pid,
                  struct error *error);

// Gives it the request as its standard input, and waits for all of its standard output.
bool worker_run(const char *path, const char *verb, const struct buffer *request,
                struct buffer *answer, struct error *error);
