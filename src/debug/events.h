// What has happened in the process, in order. Any thread may add to it.
#pragma once

#include "base/intern.h"
#include "debug/debugger.h"

struct debug_event {
    int64_t time_ns;  // since the session began
    const char *kind; // start, thread, library, build, stdout, stderr, signal, stop, note or exit
    int64_t pid, tid; // may be 0
    char *text;
};

struct events {
    int64_t origin_ns;
    uint64_t dropped_count; // the oldest make room for new ones
    size_t text_bytes;
    ARRAY(struct debug_event) kept;
    struct intern_set warnings;
    ARRAY(uint64_t) warning_counts;
};

void events_add(struct debugger *debugger, const char *kind, int64_t pid, int64_t tid,
                const char *format, ...) PRINTF_LIKE(5);

// Tells of something that was not done, as an event of the kind `note`. The same again is told the
// 10th time, the 100th, and so on. On the session's thread.
void events_warn(struct debugger *debugger, const char *what, const struct error *cause);

void events_forget_warnings(struct events *events);
void events_free(struct events *events);
