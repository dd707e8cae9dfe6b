// How OpenGL's calls come to the hooks: through the libraries that programs link or open, and
// through what GetProcAddress gives. Nothing here runs without --opengl.
#pragma once

#include "agent/library.h"
#include "agent/opengl/binding.h"

enum opengl_hooking {
    HOOKING_NOT,
    HOOKING_SINCE_LAUNCH,
    HOOKING_UNTIL_DETACH,
};

// Whether libraries are hooked as they are loaded.
extern _Atomic enum opengl_hooking opengl_hooking;

// No library may be half relocated meanwhile.
void opengl_hook_libraries(void);

// Turns one library's symbols to the hooks, or back. False where it is none of OpenGL's.
bool opengl_redirect_library(const struct library *library, bool to_hooks);

// NULL where the library's symbol of that name is no hook.
const struct opengl_binding *opengl_binding_in(const struct library *library, const char *name);

struct thread;
void opengl_tell_of_unhooked(struct thread *thread);

// The real function, in any hooked library that exports it; or NULL.
void *opengl_exported(const char *name);

void opengl_reset_after_fork(void);
