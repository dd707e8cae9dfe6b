// Event sets: a kernel counter for each name, inherited by the opener's later threads.
#include "hetscope.h"

#include "base/macros.h"
#include "cpu/coverage.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define SET_LIMIT 32

struct member {
    char name[64];
    int fd;
    enum coverage coverage;
    // The kernel's own reset keeps the times, and what threads that have ended counted.
    struct counter_reading at_reset;
};

struct hetscope_events {
    size_t count;
    struct member members[SET_LIMIT];
};

static void restore_errno(const int *saved)
{
    errno = *saved;
}

#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int saved_errno = errno

static bool PRINTF_LIKE(3)
    refuse(struct hetscope_error *error, const char *remedy, const char *format, ...)
{
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    snprintf(error->remedy, sizeof error->remedy, "%s", remedy);
    return false;
}

static bool open_member(struct member *member, struct hetscope_error *error)
{
    struct perf_event_attr attributes = {
        .read_format = COUNTER_READ_FORMAT, .disabled = true, .inherit = true};
    if (!counter_find_generic(member->name, &attributes))
        return refuse(error,
                      "use a generic name such as cycles or page-faults, or a raw code such "
                      "as r00c0",
                      "there is no event '%s'", member->name);
    member->fd = counter_open(&attributes, 0, -1, -1, 0);
    member->coverage = counter_coverage(&attributes);
    if (member->fd >= 0)
        return true;
    if (errno == EACCES || errno == EPERM || errno == ENOSYS)
        return refuse(error, "run with CAP_PERFMON, or allow perf_event_open",
                      "the kernel refuses access to the event '%s'", member->name);
    if (errno == ENOENT || errno == ENODEV || errno == EOPNOTSUPP)
        return refuse(error, "count it outside a virtual machine, or use task-clock or page-faults",
                      "this machine has no event '%s'", member->name);
    return refuse(error, "", "cannot open the event '%s': %m", member->name);
}

static bool open_members(struct hetscope_events *events, const char *names,
                         struct hetscope_error *error)
{
    static const char separators[] = ", \t";
    for (size_t length; *(names += strspn(names, separators)); names += length) {
        if (events->count == SET_LIMIT)
            return refuse(error, "open a second set", "a set holds at most %d events", SET_LIMIT);
        struct member *member = &events->members[events->count];
        length = strcspn(names, separators);
        memcpy(member->name, names, LESSER(length, sizeof member->name - 1));
        if (!open_member(member, error))
            return false;
        events->count++;
    }
    return events->count || refuse(error, "name some, as in \"cycles,page-faults\"", "no events");
}

bool hetscope_events_open(const char *names, struct hetscope_events **events,
                          struct hetscope_error *error)
{
    KEEP_ERRNO;
    if (!(*events = calloc(1, sizeof **events)))
        return refuse(error, "", "out of memory");
    if (open_members(*events, names ? names : "", error))
        return true;
    hetscope_events_close(*events);
    *events = NULL;
    return false;
}

void hetscope_events_close(struct hetscope_events *events)
{
    KEEP_ERRNO;
    for (size_t index = 0; events && index < events->count; index++)
        close(events->members[index].fd);
    free(events);
}

static bool control(struct hetscope_events *events, unsigned long request, const char *verb,
                    struct hetscope_error *error)
{
    KEEP_ERRNO;
    for (size_t index = 0; index < events->count; index++)
        if (ioctl(events->members[index].fd, request, 0) != 0)
            return refuse(error, "", "cannot %s '%s': %m", verb, events->members[index].name);
    return true;
}

bool hetscope_events_start(struct hetscope_events *events, struct hetscope_error *error)
{
    return control(events, PERF_EVENT_IOC_ENABLE, "start", error);
}

bool hetscope_events_stop(struct hetscope_events *events, struct hetscope_error *error)
{
    return control(events, PERF_EVENT_IOC_DISABLE, "stop", error);
}

static bool read_member(const struct member *member, struct counter_reading *reading,
                        struct hetscope_error *error)
{
    KEEP_ERRNO;
    return counter_read(member->fd, reading) ||
           refuse(error, "", "cannot read '%s': %m", member->name);
}

bool hetscope_events_reset(struct hetscope_events *events, struct hetscope_error *error)
{
    for (size_t index = 0; index < events->count; index++)
        if (!read_member(&events->members[index], &events->members[index].at_reset, error))
            return false;
    return true;
}

size_t hetscope_events_count(const struct hetscope_events *events)
{
    return events->count;
}

bool hetscope_events_read(struct hetscope_events *events, struct hetscope_count *counts,
                          size_t capacity, struct hetscope_error *error)
{
    if (capacity < events->count)
        return refuse(error, "pass room for hetscope_events_count counts",
                      "%zu counts do not fit in %zu", events->count, capacity);
    for (size_t index = 0; index < events->count; index++) {
        const struct member *member = &events->members[index];
        struct counter_reading reading;
        if (!read_member(member, &reading, error))
            return false;
        reading.count -= member->at_reset.count;
        reading.enabled_ns -= member->at_reset.enabled_ns;
        reading.running_ns -= member->at_reset.running_ns;
        counts[index] =
            (struct hetscope_count){member->name,       0,     reading.enabled_ns,
                                    reading.running_ns, false, member->coverage == COVERS_ALL};
        counts[index].is_available =
            counter_scale(&reading, &counts[index].value) && member->coverage != COVERS_NOTHING;
    }
    return true;
}
