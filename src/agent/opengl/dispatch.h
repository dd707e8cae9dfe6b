// After an attach, reaches the pointers that the program keeps on its heap or stack. Each leads to
// a stub of libglvnd's, which jumps through the table of the calling thread's driver. Only that
// thread can tell us where the table is, so some other call of its must come to a hook first.
#pragma once

#include "api/opengl_calls.h"

// On the agent's thread, in this order. `find_table` is libGLdispatch's _glapi_get_current.
void opengl_dispatch_note_stub(size_t function_index, const void *stub);
void opengl_dispatch_begin(void *find_table);
void opengl_dispatch_end(void);

// On a thread of the program, inside a hook.
void opengl_dispatch_hook_current(void);

void opengl_dispatch_reset_after_fork(void);
