// Device times for a queue that was made without profiling, before we came.
//
// Where the driver can switch profiling on, it is asked to. Elsewhere the command runs on a shadow
// queue that has profiling, between two fences on the program's own queue: the first holds it back
// as long as it would have been there, and the second stands in for it. The program's queue so
// keeps its order and meaning, and the shadow can be dropped at any moment.
#pragma once

#include "agent/queues.h"

// Every command of such a queue comes through here. False where profiling is now on, and the call
// is still to be made.
bool shadow_enqueue(struct call *call, struct queue *queue, bool wants_times);

// Undoes either. The next command on the queue sets it up again.
void shadow_drop(struct queue *queue);
void shadow_drop_all(void);
