// For --call-stacks: hands the recorder a copy of the calling thread's stack, to unwind there.
#pragma once

#include "agent/thread.h"

// Comes just before the entry of a call from this site. Gives whether the ring has room for that.
bool call_stack_write(struct thread *thread, int site, const uint64_t *frame);
