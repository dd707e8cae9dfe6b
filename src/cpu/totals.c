#include "cpu/totals.h"

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/clock.h"
#include "cpu/coverage.h"
#include "cpu/ratios.h"

#include <errno.h>

const struct column event_total_columns[] = {
    {"event", COLUMN_TEXT, "An event, a ratio of two, or one of the kernel's accounts"},
    {"value", COLUMN_COUNT, "Over the program and all its children"},
    {"unit", COLUMN_TEXT, "Of the value"},
    {"source", COLUMN_TEXT, "measured, estimated (scaled up) or unavailable"},
    {"running_percent", COLUMN_PERCENT, "How much of the time it had a counter", true},
    {"reason", COLUMN_TEXT, "Why it is unavailable or partial", true},
};

bool event_totals_open(struct event_totals *totals, const struct event_list *events, pid_t pid,
                       struct error *error)
{
    FOR_EACH (event, events) {
        struct event_total *total =
            array_push(totals, (struct event_total){*event, event->attributes.exclude_kernel});
        struct perf_event_attr *attributes = &total->event.attributes;
        attributes->read_format = COUNTER_READ_FORMAT;
        attributes->disabled = attributes->enable_on_exec = attributes->inherit = true;
        attributes->precise_ip = 0; // of samples only
        total->fd = counter_open(attributes, pid, -1, -1, 0);
        if (total->fd >= 0)
            continue;
        event_explain(event, errno, event->is_optional ? &total->reason : error);
        if (!event->is_optional)
            return false;
    }
    return true;
}

void event_totals_free(struct event_totals *totals)
{
    FOR_EACH (total, totals)
        cleanup_descriptor(&total->fd);
    array_free(totals);
}

struct result {
    struct cell value;
    struct cell running_percent;
    bool is_scaled;
    const char *reason;
    const char *remedy;
};

#define KERNEL_REMEDY "run with CAP_PERFMON, or lower kernel.perf_event_paranoid to 1"

static struct result read_total(const struct event_total *total, const struct rusage *usage)
{
    const struct perf_event_attr *attributes = &total->event.attributes;
    enum coverage coverage = total->fd < 0 ? COVERS_NOTHING : counter_coverage(attributes);
    if (coverage == COVERS_NOTHING && attributes->type == PERF_TYPE_SOFTWARE &&
        attributes->config == PERF_COUNT_SW_CONTEXT_SWITCHES)
        return (struct result){cell_integer(usage->ru_nvcsw + usage->ru_nivcsw)};
    if (total->fd < 0)
        return (struct result){.reason = total->reason.message, total->reason.remedy};
    if (coverage == COVERS_NOTHING)
        return (struct result){.reason = "it happens in the kernel, which is left out",
                               KERNEL_REMEDY};
    struct counter_reading reading;
    uint64_t count;
    if (!counter_read(total->fd, &reading) || !counter_scale(&reading, &count))
        return (struct result){.reason = "it never got a counter", "count fewer events at once"};
    struct result result = {
        cell_integer((int64_t)count),
        cell_real(100 * (double)reading.running_ns / (double)reading.enabled_ns),
        reading.running_ns < reading.enabled_ns};
    if (coverage == COVERS_USER_SPACE && !total->wants_user_space) {
        result.reason = "counted in user space only";
        result.remedy = KERNEL_REMEDY;
    }
    return result;
}

static void add_row(struct table *table, const char *name, const char *unit, struct result result)
{
    const char *source = result.value.kind == CELL_NULL ? "unavailable"
                         : result.is_scaled             ? "estimated"
                                                        : "measured";
    TABLE_ADD(table, cell_text(name), result.value, cell_text(unit), cell_text(source),
              result.running_percent, cell_text(result.reason));
}

// One note for all the events that have the same remedy.
static void add_notes(const struct event_totals *totals, const struct result *results,
                      struct table *table)
{
    for (const struct result *result = results; result < results + totals->count; result++) {
        if (!result->remedy)
            continue;
        AUTO(buffer_free) struct buffer names = {0};
        for (size_t other = 0; other < totals->count; other++)
            if (results[other].remedy && strcmp(results[other].remedy, result->remedy) == 0 &&
                results[other].value.kind == result->value.kind)
                buffer_format(&names, "%s%s", names.size ? ", " : "",
                              totals->items[other].event.name);
        table_note(table, "%s: %s; %s", names.data,
                   result->value.kind == CELL_NULL ? "cannot be counted here" : result->reason,
                   result->remedy);
    }
}

static void add_ratios(const struct event_totals *totals, const struct result *results,
                       struct table *table)
{
    const char *names[EVENT_LIMIT] = {0};
    for (size_t index = 0; index < totals->count; index++)
        if (results[index].value.kind != CELL_NULL)
            names[index] = totals->items[index].event.name;
    for (const struct ratio *ratio = ratios; ratio < ratios + ratio_count; ratio++) {
        size_t above;
        size_t below;
        if (!ratio_find_events(ratio, names, totals->count, &above, &below) ||
            !results[below].value.integer)
            continue;
        double value = (double)results[above].value.integer / (double)results[below].value.integer;
        add_row(table, ratio->name, ratio->unit,
                (struct result){cell_real(value * ratio->scale),
                                .is_scaled = results[above].is_scaled || results[below].is_scaled});
    }
}

static int64_t in_ns(struct timeval time)
{
    return time.tv_sec * NS_PER_SECOND + time.tv_usec * NS_PER_US;
}

void event_totals_report(const struct event_totals *totals, int64_t elapsed_ns,
                         const struct rusage *usage, struct table *table)
{
    struct result results[EVENT_LIMIT] = {0};
    for (size_t index = 0; index < totals->count; index++) {
        const struct event *event = &totals->items[index].event;
        results[index] = read_total(&totals->items[index], usage);
        add_row(table, event->name, event_is_clock(&event->attributes) ? "ns" : "events",
                results[index]);
    }
    add_ratios(totals, results, table);
    add_row(table, "elapsed", "ns", (struct result){cell_integer(elapsed_ns)});
    add_row(table, "user-time", "ns", (struct result){cell_integer(in_ns(usage->ru_utime))});
    add_row(table, "system-time", "ns", (struct result){cell_integer(in_ns(usage->ru_stime))});
    add_row(table, "peak-memory", "bytes", (struct result){cell_integer(usage->ru_maxrss * 1024)});
    add_notes(totals, results, table);
}
