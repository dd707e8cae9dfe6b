#pragma once

#include "base/file.h"
#include "base/memory.h"

// Reads text as an editor may have saved it: UTF-16 becomes UTF-8, and a byte-order mark goes.
bool text_file_read(const char *path, size_t limit_bytes, struct buffer *text, struct error *error);
