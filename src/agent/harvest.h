// Collects the device times of finished commands. It only ever polls: a wait of ours could deadlock
// on a user event, and NVIDIA delivers callbacks about 20 ms late and charges 10 us for each.
//
// Whenever the program learns that a command has finished, its times are written before the program
// goes on, so that they survive whatever it does next.
#pragma once

#include "agent/queues.h"

// Takes over our reference to the event.
void harvest_add(struct thread *thread, struct queue *queue, struct pending pending);

void harvest_queue(struct thread *thread, struct queue *queue);
void harvest_all(struct thread *thread);

// The program has waited on this queue: so also for what its commands waited for.
void harvest_after_wait(struct thread *thread, struct queue *queue);

// A command of `waiting` has an event of `awaited` in its wait list.
void harvest_note_wait(const struct queue *waiting, struct queue *awaited);

// The program has seen this event finish.
void harvest_after_event(struct thread *thread, uint64_t handle);

// The same from the event's callback. The driver may hold its locks there, so nothing is released:
// the times are written, and a later harvest lets go of the events.
void harvest_in_callback(struct thread *thread, uint64_t handle);

void harvest_after_memory_release(struct thread *thread, uint64_t size_bytes);

// These two are for the agent's own thread, and do nothing once the process is exiting.

// Takes the queues that nobody has harvested since the last call, or all. True while any is
// pending.
bool harvest_in_background(struct thread *thread, bool is_urgent);

// Lets go of every event that we hold, finished or not.
void harvest_abandon_all(struct thread *thread, void (*then)(void));

void harvest_reset_after_fork(void);
