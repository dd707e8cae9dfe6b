// The agent's one thread. It answers the recorder, notices its death, and collects stray commands.
#pragma once

#include <stdbool.h>

// Starts it, unless it runs already. Called only once the driver has threads of its own.
void service_start(void);

// The program may now be waiting for an object to go that one of our events keeps alive.
void service_hurry(void);

void service_reset_after_fork(void);

// Detached, and with every signal blocked, so that the program's handlers run only on its own.
bool service_start_thread(void *(*run)(void *), void *argument);
