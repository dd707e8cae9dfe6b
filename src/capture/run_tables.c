#include "capture/run_tables.h"

#include <stdarg.h>

// clang-format off
DEFINE_STORED_TABLE(facts_table, "facts",
    [FACT_NAME] = {"name", STORED_BYTES},
    [FACT_VALUE] = {"value", STORED_BYTES});

DEFINE_STORED_TABLE(anchors_table, "anchors",
    [ANCHOR_TIME] = {"time_ns", STORED_SEQUENCE, ROLE_TIME},
    [ANCHOR_REAL_TIME] = {"real_time_ns", STORED_SEQUENCE});

DEFINE_STORED_TABLE(pauses_table, "pauses",
    [PAUSE_TIME] = {"time_ns", STORED_SEQUENCE, ROLE_TIME},
    [PAUSE_IS_PAUSED] = {"is_paused", STORED_INTEGER});

DEFINE_STORED_TABLE(thread_names_table, "thread_names",
    [THREAD_NAME_TIME] = {"time_ns", STORED_SEQUENCE},
    [THREAD_NAME_PID] = {"pid", STORED_INTEGER},
    [THREAD_NAME_TID] = {"tid", STORED_INTEGER},
    [THREAD_NAME_TEXT] = {"name", STORED_BYTES});

DEFINE_STORED_TABLE(gaps_table, "gaps",
    [GAP_SUBJECT] = {"subject", STORED_BYTES},
    [GAP_REASON] = {"reason", STORED_BYTES},
    [GAP_REMEDY] = {"remedy", STORED_BYTES},
    [GAP_COUNT] = {"count", STORED_INTEGER});
// clang-format on

void capture_add_fact(struct capture_writer *writer, const char *name, const char *format, ...)
{
    AUTO_FREE char *value = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&value, format, arguments) < 0)
        value = NULL;
    va_end(arguments);
    if (value)
        CAPTURE_APPEND(writer, &facts_table, {STORED_TEXT(name)}, {STORED_TEXT(value)});
}

void capture_add_thread_name(struct capture_writer *writer, int64_t time_ns, int pid, int tid,
                             const char *name)
{
    CAPTURE_APPEND(writer, &thread_names_table, {time_ns}, {pid}, {tid}, {STORED_TEXT(name)});
}

void capture_add_gap(struct capture_writer *writer, const char *subject, const char *reason,
                     const char *remedy, int64_t count)
{
    CAPTURE_APPEND(writer, &gaps_table, {STORED_TEXT(subject)}, {STORED_TEXT(reason)},
                   {STORED_TEXT(remedy)}, {count});
}
