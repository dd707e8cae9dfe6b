// Follows objects from the call that makes them to the program's last release.
#pragma once

#include "agent/call.h"

// Numbers what the call returned, in time for its exit record.
void lifetimes_begin(struct call *call);

// Tells the recorder of what the call made.
void lifetimes_describe(struct call *call);

// The program has let go of the object for good.
void lifetimes_end(const struct call *call, const struct object *object);
