// The recorder's side of its links: it greets agents, steers them, and counts what they drop.
#pragma once

#include "record/trace/drain.h"

struct agents;

struct agents *agents_new(struct trace *trace, struct drains *drains,
                          const struct recorder_address *address);

// Answers a message that came through this socket. Any thread may call these.
void agents_take_message(struct agents *agents, int socket_fd, const struct message *message,
                         int memory_fd);

void agents_set_paused(struct agents *agents, bool is_paused, bool is_program_request);

// Counts losses, shows that we are alive, and notices who is not.
void agents_check(struct agents *agents);

// Has those still running hand in their last times and stop. Gives how many of them, other than
// the recorded program itself, were running.
size_t agents_end(struct agents *agents);

// Whether an agent in this process has said hello, and whether it has set its hooks since.
bool agents_have_met(struct agents *agents, pid_t pid);
bool agents_is_serving(struct agents *agents, pid_t pid);

// After the drains have finished.
void agents_free(struct agents *agents);
