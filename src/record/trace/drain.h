// Empties the agents' rings into the capture. A ring stays with one thread, and there are as many
// threads as the rings and the cores call for, so a program's threads do not queue behind each
// other.
#pragma once

#include "record/trace/trace.h"

struct drains;

struct drains *drains_new(struct trace *trace);

// The page of doorbells, for agents to map. -1 where there is none and the drains only poll.
int drains_doorbell_fd(const struct drains *drains);

// False where the memory is no ring, or there is no thread for it. One thread at a time.
bool drains_add_ring(struct drains *drains, const struct traced_process *process, int memory_fd);

// Takes what is left in the rings, writes it, and frees the drains.
void drains_finish(struct drains *drains);

// Returns once what the rings hold now is in the capture. One thread at a time.
void drains_catch_up(struct drains *drains);
