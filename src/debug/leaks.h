// The objects that the program has made and not released.
#pragma once

#include "debug/host_stack.h"
#include "model/calls.h"

// In the order of their making. The caller frees it with array_free.
object_list leaks_list(struct model *model);

// The stack of the call that made it; 0 where that is not known.
int64_t leaks_creation_stack(struct call_reader *reader, const struct object *object);

// Whether there are any. If so it adds lines that name them, and the first one's stack.
bool leaks_describe(struct model *model, struct buffer *out, struct frames *frames);
