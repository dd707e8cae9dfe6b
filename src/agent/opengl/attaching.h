// OpenGL after an attach. The program has looked its functions up already, and may keep some where
// we cannot find them, so we may see only a part of its calls. We therefore make none of our own:
// one could land in a display list, between glBegin and glEnd, or in another context.
#pragma once

#include "agent/thread.h"

// The hooks were set by an attach. It stays so, as the program may keep some.
extern atomic_bool opengl_is_attached;

// On the agent's thread. Both do nothing where the hooks were set at launch: those stay.
void opengl_attach(struct thread *thread);
void opengl_detach(struct thread *thread);
