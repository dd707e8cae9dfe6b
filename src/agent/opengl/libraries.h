// How OpenGL's calls come to the hooks: through the libraries that programs link or open, and
// through what GetProcAddress gives. Nothing here runs without --opengl.
#pragma once

// No library may be half relocated meanwhile.
void opengl_hook_libraries(void);

// The real function, in any hooked library that exports it; or NULL.
void *opengl_exported(const char *name);

void opengl_reset_after_fork(void);
