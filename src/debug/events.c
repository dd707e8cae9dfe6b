#include "base/clock.h"
#include "base/memory.h"
#include "debug/session.h"

#include <stdarg.h>

#define EVENT_LIMIT 200000
#define EVENT_BYTES_LIMIT ((size_t)64 << 20)

static void drop_older_half(struct events *events)
{
    size_t count = (events->kept.count + 1) / 2;
    for (size_t index = 0; index < count; index++) {
        events->text_bytes -= strlen(events->kept.items[index].text);
        free(events->kept.items[index].text);
    }
    events->kept.count -= count;
    memmove(events->kept.items, events->kept.items + count,
            events->kept.count * sizeof *events->kept.items);
    events->dropped_count += count;
}

void events_add(struct debugger *debugger, const char *kind, int64_t pid, int64_t tid,
                const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    struct events *events = &debugger->events;
    pthread_mutex_lock(&debugger->lock);
    if (events->kept.count == EVENT_LIMIT || events->text_bytes > EVENT_BYTES_LIMIT)
        drop_older_half(events);
    array_push(&events->kept,
               (struct debug_event){clock_now_ns() - events->origin_ns, kind, pid, tid, text});
    events->text_bytes += strlen(text);
    pthread_cond_broadcast(&debugger->changed);
    pthread_mutex_unlock(&debugger->lock);
}

void events_warn(struct debugger *debugger, const char *what, const struct error *cause)
{
    struct events *events = &debugger->events;
    AUTO_FREE char *text = memory_format("%s: %s%s%s", what, cause->message,
                                         *cause->remedy ? "\n  remedy: " : "", cause->remedy);
    size_t number = intern_text(&events->warnings, text);
    if (number == events->warning_counts.count)
        array_push(&events->warning_counts, 0);
    unsigned long long count = ++events->warning_counts.items[number];
    unsigned long long round = 1;
    while (round < count)
        round *= 10;
    if (count == 1)
        events_add(debugger, "note", 0, 0, "%s", text);
    else if (count == round)
        events_add(debugger, "note", 0, 0, "for the %lluth time, %s", count, text);
}

void events_forget_warnings(struct events *events)
{
    intern_free(&events->warnings);
    events->warnings = (struct intern_set){0};
    array_free(&events->warning_counts);
}

void events_free(struct events *events)
{
    FOR_EACH (event, &events->kept)
        free(event->text);
    array_free(&events->kept);
    events_forget_warnings(events);
}
