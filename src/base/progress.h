// A line on stderr that shows how long work is getting on, and leaves no trace.
#pragma once

#include "base/macros.h"

#include <stdint.h>

// Turns it on for this thread, if stderr is a terminal.
void progress_enable(void);

// Shows nothing until the work has kept the user waiting for a moment.
void progress_show(const char *what, uint64_t done, uint64_t total);
void progress_say(const char *format, ...) PRINTF_LIKE(1);

// Call it before printing anything.
void progress_clear(void);
