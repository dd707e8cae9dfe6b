// Tells the recorder what an object is, by asking the driver. So an object that was made before
// we came is described just as one that we saw being made.
#pragma once

#include "agent/call.h"

// Set once the program may hold objects that this link has not been told of.
extern atomic_bool describe_must_adopt;

void describe_new(const struct call *call, struct object *object);

// The object with this handle, which must be a valid one; described now if it has not been.
struct object *describe_adopt(const struct call *call, uint64_t handle, enum object_kind kind);

// Adopts the objects among a call's arguments, before the call.
void describe_adopt_arguments(const struct call *call);

// Fills in a memory object's size, and what kind of memory it is.
void describe_measure_memory(const cl_icd_dispatch *driver, struct object *object);

void describe_reset_after_fork(void);
