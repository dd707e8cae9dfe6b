// For --call-stacks: hands the recorder a copy of the calling thread's stack, to unwind there.
#pragma once

#include "agent/thread.h"

// Comes just before the entry of a call from this site. Gives whether the ring has room for that.
bool call_stack_write(struct thread *thread, int site, const uint64_t *frame);

bool call_stack_names_maker(const char *function);

// A debugger tells where each object was made, which is far cheaper than the stack of every call.
static inline bool call_stack_is_wanted(const char *function)
{
    return UNLIKELY(link_has_option(LINK_KEEPS_STACKS | LINK_DEBUGGED)) &&
           (link_has_option(LINK_KEEPS_STACKS) || call_stack_names_maker(function));
}
