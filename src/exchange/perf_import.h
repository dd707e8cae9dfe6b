// Turns what `perf record` wrote into a capture. Stacks are unwound and named from this machine's
// files, where those are the very ones that were recorded.
#pragma once

#include "capture/writer.h"

// Reads a file or a pipe; `path` is for messages. The caller finishes the writer.
bool perf_import(int fd, const char *path, struct capture_writer *writer, uint64_t *sample_count,
                 struct error *error);
