// The thread that takes agents' messages from the socket.
#pragma once

#include "record/trace/agents.h"

struct listener;

// Fills in a fresh socket name and token.
bool listener_choose_address(struct recorder_address *address, struct error *error);

bool listener_start(const struct recorder_address *address, struct agents *agents,
                    struct listener **out, struct error *error);

// Takes over another listening socket: one in another network namespace.
bool listener_add_socket(struct listener *listener, int socket_fd);

// Returns once every message that was sent before has been taken.
void listener_catch_up(struct listener *listener);

void listener_stop(struct listener *listener);
