// The stored tables that describe a run, whatever was measured in it.
// Every time in a capture is in nanoseconds from its start.
#pragma once

#include "capture/writer.h"

// Of two facts with one name, the later holds. docs/capture.md lists the names.
enum {
    FACT_NAME,
    FACT_VALUE
};
extern const struct stored_table facts_table;

// The capture's clock against real time: a row at the start, at each flush and at the end. So the
// last one tells how far the capture reaches.
enum {
    ANCHOR_TIME,
    ANCHOR_REAL_TIME
};
extern const struct stored_table anchors_table;

// A row each time recording is paused or resumed. It starts resumed.
enum {
    PAUSE_TIME,
    PAUSE_IS_PAUSED
};
extern const struct stored_table pauses_table;

// A thread's name from this time on. Where tid equals pid, it is the process's name too.
enum {
    THREAD_NAME_TIME,
    THREAD_NAME_PID,
    THREAD_NAME_TID,
    THREAD_NAME_TEXT
};
extern const struct stored_table thread_names_table;

// What was not measured. Rows with the same subject and reason add up.
enum {
    GAP_SUBJECT,
    GAP_REASON,
    GAP_REMEDY,
    GAP_COUNT
};
extern const struct stored_table gaps_table;

void capture_add_fact(struct capture_writer *writer, const char *name, const char *format, ...)
    PRINTF_LIKE(3);

void capture_add_thread_name(struct capture_writer *writer, int64_t time_ns, int pid, int tid,
                             const char *name);

// `count` is NULL_INTEGER where the loss cannot be counted.
void capture_add_gap(struct capture_writer *writer, const char *subject, const char *reason,
                     const char *remedy, int64_t count);
