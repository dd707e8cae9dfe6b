// Waits for the program, and tells of its stops.
#include "base/clock.h"
#include "debug/console/verbs.h"

#define POLL_MS 100

// Threads and libraries would drown these; `info events` has all.
static bool is_told(const char *kind, const char *text)
{
    return !strcmp(kind, "note") || (!strcmp(kind, "build") && strstr(text, " failed"));
}

static void tell_events(struct console *console, const struct debug_status *status)
{
    AUTO_ROWS rows = {0};
    struct error ignored;
    if (status->event_count == console->told_events)
        return;
    debug_rows(console->debugger, "events",
               (struct debug_question){.first = (int64_t)console->told_events}, &rows, &ignored);
    for (size_t row = 0; row < rows.row_count; row++) {
        const char *text = debug_text(&rows, row, "text");
        if (is_told(debug_text(&rows, row, "kind"), text))
            console_say(console, "note: %s", text);
        console->told_events = (uint64_t)debug_number(&rows, row, "number") + 1;
    }
    fflush(console->out);
}

static void tell_kernel_stop(struct console *console, const struct debug_status *status)
{
    AUTO_ROWS displays = {0};
    struct error ignored;
    console_show_line(console, 0);
    if (debug_rows(console->debugger, "displays", (struct debug_question){0}, &displays, &ignored))
        console_show_values(console, &displays);
    if (console->told_entries != status->entry_count)
        console_say(console, "%s", status->comparison);
    console->told_entries = status->entry_count;
}

static void tell_stop(struct console *console, const struct debug_status *status)
{
    console_say(console, "%s", status->message);
    if (status->state == DEBUG_IN_KERNEL)
        tell_kernel_stop(console, status);
    else if (!strcmp(status->reason, "crash"))
        console_backtrace(console, NULL, "", &(struct error){0});
    else if (status->state == DEBUG_AT_HOST)
        console_show_line(console, -1);
}

bool console_await(struct console *console, int64_t timeout_ms, struct error *error)
{
    struct debug_status status = debugger_status(console->debugger);
    sig_atomic_t interrupts = console->interrupt_count ? *console->interrupt_count : 0;
    int64_t deadline_ns = timeout_ms < 0 ? INT64_MAX : clock_now_ns() + timeout_ms * NS_PER_MS;
    for (tell_events(console, &status); status.state == DEBUG_RUNNING;
         tell_events(console, &status)) {
        if ((console->interrupt_count && *console->interrupt_count - interrupts > 1) ||
            clock_now_ns() > deadline_ns) {
            console_say(console, "The program is running%s.",
                        status.is_pausing ? ", and will stop at its next call" : "");
            return true;
        }
        status = debugger_await(console->debugger, &status, POLL_MS);
    }
    if (status.stop_count == console->told_stops)
        return true;
    console->told_stops = status.stop_count;
    console->frame = console->listed_line = 0;
    if (!strcmp(status.reason, "failure"))
        return fail(error, "%.2000s", status.message);
    tell_stop(console, &status);
    fflush(console->out);
    return true;
}
