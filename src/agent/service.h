// The agent's one thread. It sleeps until the recorder asks for something, and notices its death.
#pragma once

// Starts it, unless it runs already. Called only once the driver has threads of its own.
void service_start(void);

void service_reset_after_fork(void);
