#include "base/progress.h"

#include "base/clock.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define PATIENCE_NS (400 * NS_PER_MS)
#define INTERVAL_NS (100 * NS_PER_MS)

static _Thread_local int64_t due_ns; // 0 while it is off
static _Thread_local int shown_width;

void progress_enable(void)
{
    due_ns = isatty(STDERR_FILENO) ? clock_now_ns() + PATIENCE_NS : 0;
}

void progress_show(const char *what, uint64_t done, uint64_t total)
{
    progress_say("reading %s: %.0f%%", what, 100.0 * (double)done / (double)total);
}

void progress_say(const char *format, ...)
{
    if (!due_ns || clock_now_ns() < due_ns)
        return;
    due_ns = clock_now_ns() + INTERVAL_NS;
    char line[80];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    shown_width = fprintf(stderr, "%-*s\r", shown_width, line) - 1;
}

void progress_clear(void)
{
    if (shown_width)
        fprintf(stderr, "%*s\r", shown_width, "");
    shown_width = 0;
    if (due_ns)
        due_ns = clock_now_ns() + PATIENCE_NS;
}
