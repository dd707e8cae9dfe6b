// The files that clang may see, as text for its -ivfsoverlay option.
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

// An isolated overlay hides every file that is not added to it.
void overlay_begin(struct buffer *overlay, bool is_isolated);

// Shows the file at `contents_path` under `path`. A relative path starts at our working folder.
void overlay_add_file(struct buffer *overlay, const char *path, const char *contents_path);
void overlay_add_folder(struct buffer *overlay, const char *path);
void overlay_add_clang_headers(struct buffer *overlay);
void overlay_end(struct buffer *overlay);

// Clears the variables through which clang would find other files or options.
void overlay_clear_environment(void);
